#pragma once

#include <array>

#include "core/predict/sampling/block_touches.h"
#include "core/predict/sampling/windows.h"
#include "core/sim/cache/l2.h"

namespace warpglass::sampling {

/// What a sample of the lines met in L2, from the launch's start to its end. Nothing is scaled.
struct SampledL2 {
  /// The lines are dealt into groups, whose differences show the sample's error.
  static constexpr size_t kGroups = 8;
  struct Group {
    double reread = 0;  ///< Bytes from DRAM for sectors that the launch had touched before.
    double kept = 0;    ///< Bytes of such sectors that hit.
    double written = 0;
  };

  analysis::LineSample sample;
  events::LaunchInfo launch;  ///< With the smaller L2.
  analysis::Sums sums;        ///< Of L2. Stores' crossings are left out, since the windows count stores.
  /// Accesses to lines that were new to their SM, by the same keys.
  analysis::Cells<uint64_t> new_to_sm;
  analysis::ActivityTally activity;  ///< With L2's traffic, and the schedule's blocks unless they drift.
  std::array<Group, kGroups> groups{};
  double weight = 1;                ///< The touches that each stands for, where the schedule left out blocks.
  double end = 0;                   ///< Of its schedule, in cycles.
  uint64_t dirty_at_start = 0;      ///< Sectors in all of L2.
  std::vector<uint64_t> inherited;  ///< As DeviceHistory::sectors_inherited.
  std::vector<cache::L2::Held> contents;
};

/// The densest sample that gives about this many touches.
analysis::LineSample sample_for(const Census& census, const events::Cache& l2, double max_touches);

/// Sends every block's touches, at the times that the windows' rates give them, through L1s and an L2 that
/// are smaller in proportion to the sample. What the windows saw of blocks drifting apart by chance may pass
/// or persist, and `drifts` chooses.
SampledL2 run_sampled_l2(const Subject& subject, const Census& census, const Timeline& timeline,
                         const BlockTouches& touches, analysis::LineSample sample,
                         const analysis::DeviceHistory& history, bool drifts,
                         const std::function<void(double share)>& on_progress);

/// Leaves the device's L2 and history as the launch would. Each sampled line stands for those that the launch
/// touched between it and the next.
void leave_behind(const SampledL2& sampled, const Census& census, cache::L2& l2,
                  analysis::DeviceHistory& history);

}  // namespace warpglass::sampling
