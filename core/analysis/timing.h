#pragma once

#include <vector>

#include "core/analysis/totals.h"

namespace warpglass::analysis {

/// In the order of events::Wait.
inline constexpr std::array<const char*, events::kWaits> kWaitNames{
    report::stall::kLongScoreboard, report::stall::kShortScoreboard, report::stall::kBarrier,
    report::stall::kSleeping};

/// What a launch, and each of its source locations, asks of the device's resources, and where its warps wait.
class Timing {
 public:
  explicit Timing(const Totals& totals);

  /// Of all warp cycles.
  double share_of(uint32_t location) const;
  const report::Stalls& stalls_of(uint32_t location) const { return stalls_[location]; }
  void fill(uint32_t location, report::Line& line) const;
  /// `cycles` are the schedule's.
  void fill(events::Cycle cycles, report::Kernel& kernel) const;

 private:
  /// Summed over the SMs.
  struct Demand {
    events::MachineCost machine;
    double shared_cycles = 0;  ///< In the memory pipe.
    double global_cycles = 0;
    double requests = 0;
    double l2_read_bytes = 0;
    double l2_other_bytes = 0;
    double slice_cycles = 0;
    double dram_bytes = 0;
    double atomic_cycles = 0;

    void add(const Demand& more);
  };

  void add_demands(const Totals& totals);
  void share_out_stalls();
  report::Busy busy_ns(const Demand& demand) const;
  double other_memory_cycles(const Demand& demand) const;

  const events::LaunchInfo& launch_;
  const events::Speeds& speeds_;
  const events::CyclesSpent& spent_;
  std::vector<Demand> demands_;  ///< By source location, as are the stalls.
  Demand whole_;
  std::vector<report::Stalls> stalls_;
  double warp_cycles_ = 0;
};

}  // namespace warpglass::analysis
