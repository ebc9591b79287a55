#pragma once

#include <cstdint>

#include "core/sim/op.h"
#include "core/sim/value.h"

namespace warpglass::sim {

/// Decides whether one warp makes progress in one round of a HangWatch.
///
/// Any loop iteration is progress, with three exceptions: lanes that return to the state in which they began
/// the round, a wait on a clock, and the delay between failed polls.
class ProgressWatch {
 public:
  /// `memory` is a hash of what the warp has written.
  void note_iteration(const Context& context, const Op& branch, uint64_t memory);
  void note_failed_poll() { has_failed_poll_ = true; }
  /// A lane has drawn `value` from a counter, as from a queue of work.
  void note_ticket(uint32_t lane, uint64_t value) { tickets_[lane] = value; }

  bool has_progressed() const {
    const bool is_backing_off = has_waited_ && has_failed_poll_;
    const LaneMask busy = working_ | (is_backing_off ? 0 : computing_);
    return ((busy & ~iterations_.returned) | (polls_.moved & ~polls_.returned)) != 0;
  }

 private:
  /// Compares each lane's state with its first in the round.
  struct Recurrence {
    Lanes first{};
    LaneMask has_first = 0;
    LaneMask moved = 0;
    LaneMask returned = 0;

    void note(LaneMask lanes, const Lanes& states);
  };

  Recurrence iterations_;
  Recurrence polls_;  ///< Kept apart, since a random back-off between them never repeats.
  Lanes tickets_{};
  size_t call_depth_ = ~size_t{0};  ///< The shallowest at which a loop has iterated.
  LaneMask working_ = 0;
  LaneMask computing_ = 0;  ///< In loops that touch no memory.
  bool has_waited_ = false;
  bool has_failed_poll_ = false;
};

}  // namespace warpglass::sim
