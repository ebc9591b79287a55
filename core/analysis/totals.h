#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/analysis/cells.h"
#include "core/analysis/request_sums.h"
#include "core/analysis/reuse/cache_sums.h"
#include "core/sim/events/launch_info.h"
#include "core/sim/events/time_spent.h"

namespace warpglass::analysis {

struct TimeSums {
  events::CyclesSpent spent;
  std::vector<double> atomic_turns;  ///< By source location, on the line of memory that had the most.

  void add(const TimeSums& more, double factor = 1) {
    spent.add(more.spent, factor);
    atomic_turns.resize(std::max(atomic_turns.size(), more.atomic_turns.size()));
    for (size_t location = 0; location < more.atomic_turns.size(); ++location)
      atomic_turns[location] += factor * more.atomic_turns[location];
  }
};

/// All that was counted in one launch, from which its tables and findings are drawn.
struct Totals {
  /// `by_site` and the waits of `time_by_site` are as the executor counts them.
  Totals(const events::LaunchInfo& described, const Cells<RequestSums>& by_instruction,
         const Cells<CacheSums>& at_l1, const Cells<CacheSums>& at_l2,
         std::span<const events::Issued> by_site, CacheSums::Reach reach, TimeSums time_by_site = {});

  const events::LaunchInfo& launch;
  const Cells<RequestSums>& requests;  ///< By memory instruction.
  const Cells<CacheSums>& l1;          ///< By source location.
  const Cells<CacheSums>& l2;
  std::vector<events::Issued> issued;  ///< Summed on each line's first site, as are the waits of `time`.
  CacheSums::Reach l1_reach;
  TimeSums time;
  std::span<const events::Issued> issued_by_site;
  std::vector<std::array<double, events::kWaits>> waiting_by_site;

  /// The buffer, or the shared array that holds the cell's example, or "local memory".
  std::string memory_name(const CellKey& key, const RequestSums* example = nullptr) const;
};

class Timing;

/// Adds to an access what the events do not tell.
using DescribeInstruction = std::function<void(const events::MemoryInstruction&, report::Access&)>;

/// Fills in the kernel's own counters and histograms, its sharing classes, its lines and its buffers.
void tabulate(const Totals& totals, const DescribeInstruction& describe, report::Kernel& kernel,
              const Timing* timing = nullptr);

/// The chief users of each group of sets.
std::vector<report::SetGroup> set_users(const Totals& totals, const Cells<CacheSums>& level, uint32_t groups);

}  // namespace warpglass::analysis
