#pragma once

#include <cstdint>

#include "core/sim/op.h"
#include "core/sim/value.h"

namespace warpglass::sim {

/// Whether one warp gets anywhere in one round of a HangWatch.
///
/// A turn of any loop is progress, except for a loop that only polls, the delay inside such a loop, and the
/// lanes that come back to the state in which they began the round.
class ProgressWatch {
 public:
  /// `memory` is a hash of what the warp has written.
  void note_turn(const Context& context, const Op& branch, uint64_t memory);
  void note_failed_poll() { has_failed_poll_ = true; }

  bool has_progressed() const {
    const bool is_backing_off = has_waited_ && has_failed_poll_;
    return ((working_ | (is_backing_off ? 0 : computing_)) & ~cycling_) != 0;
  }

 private:
  Lanes first_states_{};
  LaneMask has_first_state_ = 0;
  size_t call_depth_ = ~size_t{0};  ///< The least at which a loop has turned.
  LaneMask working_ = 0;
  LaneMask computing_ = 0;  ///< In loops that touch no memory.
  LaneMask cycling_ = 0;
  bool has_waited_ = false;
  bool has_failed_poll_ = false;
};

}  // namespace warpglass::sim
