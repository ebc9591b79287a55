#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/report/chosen_sets.h"
#include "views/selection/selection.h"

// Finds the lines, buffers and locks that are related to a selection.
namespace warpglass::views {

/// A line or a buffer that is related to the selection.
struct Related {
  std::string name;
  std::optional<size_t> index;    ///< In Kernel::lines or Kernel::buffers, if that lists it.
  std::optional<uint64_t> count;  ///< Its part of Relation::total, where the report counts it.
};

struct Relation {
  std::string subject;     ///< "L2 set 37".
  std::string facts;       ///< "1,024 accesses, 12 misses".
  std::string heading;     ///< The title of a column of the counts.
  std::string definition;  ///< What they count, and what the report leaves out.
  uint64_t total = 0;
  std::vector<Related> lines;  ///< The largest first.
  std::vector<Related> buffers;
};

/// For the selected sets, bin or lock, or else for the time range, the buffer or the line, in that order.
std::optional<Relation> relation_of(const report::Kernel& kernel, const Selection& selection);

/// The lines and buffers by their cost, in a kernel that a replay has narrowed to that time.
Relation traffic_relation(const report::Kernel& in_range, Cycles time);

/// The entries of Kernel::lines that take part in the selection, besides its own line.
std::vector<size_t> highlighted_lines(const report::Kernel& kernel, const Selection& selection);

/// The line at which a link of a hang's chain waits, and the lock that it waits for.
Pick pick_of(const report::Kernel& kernel, const report::Wait& wait);

/// Null if it is not among them.
const Related* find_related(const std::vector<Related>& all, size_t index);

/// "k.cu:7 (62%)".
std::string share_text(const Related& related, uint64_t total);

/// A line or a buffer, with its metrics.
struct ChosenPart {
  std::string name;
  const report::Traffic* traffic = nullptr;
};

/// The chosen line, or else the selected buffer.
std::optional<ChosenPart> chosen_part(const Subject& subject);

/// Whether a lock is in the selected buffer and was first taken at the selected line, if either is chosen.
bool is_lock_related(const report::Kernel& kernel, const Selection& selection, const report::Lock& lock);

/// The spans whose acquisition is in that time, or all.
std::span<const report::LockSpan> spans_acquired_in(const report::Lock& lock, std::optional<Cycles> time);

/// The columns of a map by time that overlap a range: the first, and one past the last.
std::pair<size_t, size_t> columns_in(const report::Heatmap& map, Cycles time);

using report::bin_label;
using report::sets_label;
std::string time_label(const report::Kernel& kernel, Cycles time);  ///< "0.100 to 1.250 µs"

}  // namespace warpglass::views
