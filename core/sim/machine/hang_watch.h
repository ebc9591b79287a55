#pragma once

#include <cstdint>
#include <deque>

#include "core/sim/gpu.h"
#include "core/sim/machine/sm.h"

namespace warpglass::sim {

/// Distinguishes a launch that will never end from one that is only long.
///
/// When no warp has exited for a while, warps record their steering registers at each loop iteration, and
/// every write that could steer other warps. A launch hangs if no warp records anything new for a whole
/// round, while each is either blocked or has iterated often enough to repeat itself. One SM is tried first,
/// and each failed attempt doubles the time to the next, so healthy kernels pay little.
///
/// Some hangs never repeat a state. After `patience` steps, a launch is undecided if no warp progresses.
class HangWatch {
 public:
  HangWatch(std::deque<Sm>& sms, uint64_t patience) : sms_(sms), patience_(patience) {}

  /// Call it after each epoch, with an SM that ran in it. Returns a status if the launch has to stop.
  std::optional<Outcome::Status> check(uint64_t steps_since_an_exit, Sm& running, events::Cycle now);

  /// The state of every unfinished lane.
  Standstill standstill(const Grid& grid) const;

 private:
  static constexpr uint64_t kFirstAttempt = 100'000;

  void start_round(uint64_t steps, events::Cycle now);
  bool has_only_repeated();
  bool has_progressed() const;
  void stop(uint64_t next_attempt);

  std::deque<Sm>& sms_;
  uint64_t patience_;
  std::vector<Sm*> watched_;
  uint64_t next_check_ = kFirstAttempt;
  uint64_t round_steps_ = 0;
  uint32_t rounds_left_ = 0;
  events::Cycle round_began_ = 0;
  bool doubts_progress_ = false;
  bool memory_changes_ = false;
  bool has_found_hang_ = false;
};

}  // namespace warpglass::sim
