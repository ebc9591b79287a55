#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/report/compare/change.h"
#include "core/report/report.h"

namespace warpglass::views {

using report::Aim;
using report::Change;
using report::Verdict;

enum class CacheLevel { l1, l2 };

template <typename Part>
const Part& at_level(const report::PerLevel<Part>& parts, CacheLevel level) {
  return level == CacheLevel::l1 ? parts.l1 : parts.l2;
}

inline const char* name_of(CacheLevel level) { return level == CacheLevel::l1 ? "L1" : "L2"; }

/// One row of a heatmap.
struct ChosenSets {
  CacheLevel level = CacheLevel::l2;
  size_t group = 0;

  bool operator==(const ChosenSets&) const = default;
};

/// One bar of a reuse histogram.
struct ChosenBin {
  CacheLevel level = CacheLevel::l1;
  std::optional<uint64_t> from;  ///< As Bin::from; nothing for the cold accesses.

  bool operator==(const ChosenBin&) const = default;
};

struct Cycles {
  uint64_t from = 0;
  uint64_t to = 0;  ///< Excluded.

  bool operator==(const Cycles&) const = default;
};

/// What the user has chosen in a report. All views follow the same one. It has at most one of `sets`, `bin`
/// and `lock`, since a report has no counts broken down by two of them.
struct Selection {
  size_t kernel = 0;             ///< In Report::kernels.
  std::optional<size_t> line;    ///< In Kernel::lines.
  std::optional<size_t> buffer;  ///< In Kernel::buffers.
  std::optional<ChosenSets> sets;
  std::optional<ChosenBin> bin;
  std::optional<Cycles> time;
  std::optional<size_t> lock;  ///< In Kernel::locks.

  bool is_whole_launch() const { return *this == Selection{kernel}; }
  bool operator==(const Selection&) const = default;
};

/// What a click adds to the selection.
struct Pick {
  std::optional<size_t> line;
  std::optional<size_t> buffer;
  std::optional<ChosenSets> sets;
  std::optional<ChosenBin> bin;
  std::optional<Cycles> time;
  std::optional<size_t> lock;
  std::optional<size_t> kernel;

  bool is_empty() const { return *this == Pick{}; }
  bool operator==(const Pick&) const = default;
};

/// Which of two reports the user kept as a baseline.
enum class Baseline { neither, report, against };

/// What a view shows. The selection is in range.
struct Subject {
  const report::Report& report;
  Selection selection;
  const report::Report* against = nullptr;  ///< What it is compared with, if anything.
  Baseline baseline = Baseline::neither;

  const report::Kernel& kernel() const { return report.kernels[selection.kernel]; }
};

/// Picking a buffer clears the line, so a selected line is always the more recent and more specific choice.
Selection with_pick(Selection selection, const Pick& pick);

/// The selected line, or else the most wasteful line related to the selection, or else the most wasteful.
std::optional<size_t> focused_line(const report::Kernel& kernel, const Selection& selection);

/// The same choices in another launch, such as the same one after an edit, without those that it lacks.
/// `lines` is match_lines(from, to).
Selection carried_over(const Selection& selection, const report::Kernel& from, const report::Kernel& to,
                       const std::vector<std::optional<size_t>>& lines);

/// In Kernel::buffers.
std::optional<size_t> find_buffer(const report::Kernel& kernel, std::string_view name);

/// In Kernel::locks: the lock at the same address as `like`, which is from another launch.
std::optional<size_t> find_lock(const report::Kernel& kernel, const report::Lock& like);

/// Null if the bin is empty, or stands for the cold accesses.
const report::Bin* find_bin(const report::Histogram& histogram, std::optional<uint64_t> from);

/// The accesses in the bin that starts there, or the cold ones.
uint64_t count_in_bin(const report::Histogram& histogram, std::optional<uint64_t> from);

/// Whether two caches have the same sets in the same groups.
bool are_grouped_alike(const report::Sets& one, const report::Sets& other);

/// "file.cu:12".
std::string location_label(const report::Line& line);

}  // namespace warpglass::views
