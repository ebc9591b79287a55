#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "core/sim/machine/sm.h"

namespace warpglass::sim {

/// Deals a launch's blocks round-robin to the SMs that have room, or its clusters to the groups whose SMs all
/// have.
class Dispatcher {
 public:
  /// Both must outlive it.
  Dispatcher(const Grid& grid, std::deque<Sm>& sms);

  /// The blocks so far.
  uint64_t dispatched() const { return dispatched_; }
  uint64_t waiting() const { return blocks_ - dispatched_; }
  void leap_to(uint64_t dispatched) { dispatched_ = dispatched; }

  /// Deals as many as it can. `has_room` is asked about an SM, and `on_assigned` told of each that gets one.
  void dispatch(events::Cycle now, auto has_room, const std::function<void(size_t sm)>& on_assigned) {
    free_at_ = std::max(free_at_, to_ticks(now));
    for (size_t full = 0; waiting() != 0 && full < sm_count_;) {
      bool all_have_room = true;
      for (size_t sm = next_sm_; sm < next_sm_ + group_size_; ++sm) all_have_room &= has_room(sm);
      full = all_have_room ? 0 : full + group_size_;
      if (all_have_room) fill_group(on_assigned);
      next_sm_ += group_size_;
      if (next_sm_ == sm_count_) next_sm_ = 0;
    }
  }

 private:
  void fill_group(const std::function<void(size_t sm)>& on_assigned);

  const Grid& grid_;
  std::deque<Sm>& sms_;
  const size_t sm_count_;
  const uint64_t blocks_;
  const uint32_t group_size_;
  const Tick ticks_per_block_;
  uint64_t dispatched_ = 0;
  size_t next_sm_ = 0;
  Tick free_at_ = 0;
};

}  // namespace warpglass::sim
