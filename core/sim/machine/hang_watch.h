#pragma once

#include <cstdint>
#include <deque>

#include "core/sim/gpu.h"
#include "core/sim/machine/sm.h"

namespace warpglass::sim {

/// Tells a launch that will never end from one that is only long.
///
/// When no warp has ended for a while, warps note at each loop the registers that steer them, and every
/// write that could steer others. A launch hangs if through a whole round no warp notes anything new,
/// while each is either blocked or goes round often enough to have repeated itself. One SM is tried first,
/// and each failed try doubles the time to the next, so healthy kernels hardly pay.
///
/// Some hangs never repeat a state. After `patience` steps, a launch is undecided if no warp progresses.
class HangWatch {
 public:
  HangWatch(std::deque<Sm>& sms, uint64_t patience) : sms_(sms), patience_(patience) {}

  /// To be called after each epoch, with an SM that ran in it. Says when the launch has to stop.
  std::optional<Outcome::Status> check(uint64_t steps_since_an_exit, Sm& running, events::Cycle now);

  /// Where every lane stands.
  Standstill standstill(const Grid& grid) const;

 private:
  static constexpr uint64_t kFirstTry = 100'000;

  void start_round(uint64_t steps, events::Cycle now);
  bool has_only_repeated();
  bool has_progressed() const;
  void stop(uint64_t next_try);

  std::deque<Sm>& sms_;
  uint64_t patience_;
  std::vector<Sm*> watched_;
  uint64_t next_check_ = kFirstTry;
  uint64_t round_steps_ = 0;
  uint32_t rounds_left_ = 0;
  events::Cycle round_began_ = 0;
  bool doubts_progress_ = false;
  bool memory_changes_ = false;
  bool has_found_hang_ = false;
};

}  // namespace warpglass::sim
