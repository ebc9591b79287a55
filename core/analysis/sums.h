#pragma once

#include "core/analysis/cells.h"
#include "core/analysis/request_sums.h"
#include "core/analysis/reuse/cache_sums.h"
#include "core/analysis/reuse/set_tally.h"
#include "core/analysis/totals.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

struct LevelSums {
  LevelSums(const events::LaunchInfo& launch, const events::Cache& cache)
      : cells(launch.locations.size()), sets(cache, launch.sm_count) {}

  CacheSums& cell_of(const events::LaunchInfo& launch, const events::Requester& who) {
    CacheSums& cell = cells.at({launch.memory_instructions[who.instruction].location, who.space, who.buffer});
    if (cell.accesses_by_group.empty()) [[unlikely]]
      cell.accesses_by_group.resize(sets.groups());
    return cell;
  }

  void merge(const LevelSums& other) {
    cells.merge(other.cells);
    sets.merge(other.sets);
  }

  Cells<CacheSums> cells;  ///< By source location.
  SetTally sets;
};

/// All that was counted over some part of a launch.
struct Sums {
  explicit Sums(const events::LaunchInfo& launch)
      : requests(launch.memory_instructions.size()), l1(launch, launch.l1), l2(launch, launch.l2) {}

  void merge(const Sums& other) {
    requests.merge(other.requests);
    l1.merge(other.l1);
    l2.merge(other.l2);
    time.add(other.time);
  }

  /// All but the sets.
  void add_scaled(const Sums& other, double factor) {
    const auto add = [&](auto& to, const auto& from) {
      for (auto [key, sums] : from) {
        sums.scale(factor);
        to.at(key) += sums;
      }
    };
    add(requests, other.requests);
    add(l1.cells, other.l1.cells);
    add(l2.cells, other.l2.cells);
    time.add(other.time, factor);
  }

  Cells<RequestSums> requests;  ///< By memory instruction.
  LevelSums l1;
  LevelSums l2;
  TimeSums time;
};

}  // namespace warpglass::analysis
