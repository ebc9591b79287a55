#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/sim/hazards/interval.h"

namespace warpglass::sim::hazards {

/// A block's asynchronous copies in flight. Groups are counted by warp, as the hardware's scoreboard does.
class Copies {
 public:
  explicit Copies(size_t warps) : warps_(warps) {}

  void start(const Interval::Entry& entry);
  void commit(uint32_t warp) { ++warps_[warp].group; }
  void wait(uint32_t warp, uint32_t pending_groups, Interval& interval);

  /// The warp's copies so far complete with this phase of the mbarrier at this offset.
  void attach(uint32_t warp, uint32_t mbarrier, uint64_t phase);
  /// A thread has seen that mbarrier reach this phase.
  void arrive(uint32_t mbarrier, uint64_t phase, Interval& interval);

  /// Starts an interval with them.
  void carry_into(Interval& interval) const;

 private:
  struct Copy {
    Interval::Entry entry;
    uint64_t group = 0;
    std::optional<uint32_t> mbarrier;
    uint64_t phase = 0;
  };

  struct OfWarp {
    std::vector<Copy> copies;
    uint64_t group = 0;  ///< The one that is not committed yet.
  };

  static void end(OfWarp& warp, Interval::Kind how, Interval& interval, auto has_ended);

  std::vector<OfWarp> warps_;
};

}  // namespace warpglass::sim::hazards
