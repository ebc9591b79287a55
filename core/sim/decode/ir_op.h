#pragma once

#include <cstdint>

#include "core/sim/op.h"

namespace warpglass::sim {

/// How an op's sources pass pointers and loaded values on to its results.
enum class Carries : uint8_t {
  any,
  none,    ///< The result is not a pointer.
  addend,  ///< Only the third source can pass on a pointer.
  copy,
  sum,
  lower_half,
  upper_half,
  both_halves,    ///< The lower halves of two sources, side by side.
  frame_address,  ///< The address of a constant offset in the local frame of `frame_owner`.
};

/// An op during decoding: the executable op that it will become, and what only the passes need.
struct IrOp : Op {
  uint8_t deciding_sources = 0;  ///< The number of leading sources that are needed even when no data moves.
  Carries carries = Carries::any;
  events::MachineCost cost;           ///< Of the PTX instruction whose result or access this is.
  double loop_round_trips = 0;        ///< For a branch back: as in MachineCount.
  uint32_t frame_owner = 0;           ///< In Program::functions.
  bool has_own_state = false;         ///< It works on a clock or an mbarrier, and not on memory contents.
  bool is_scheduling_fence = false;   ///< The compiler moves no load across it.
  bool only_waits = false;            ///< A sleep or a fence.
  bool may_become_reduction = false;  ///< An atomic that also exists as `red`.

  bool does_more_than_wait() const { return is_timed() && kind != Kind::branch && !only_waits; }

  /// Op::next steps by the size of an Op, which is wrong in an array of these.
  const Op* next() const = delete;
};

}  // namespace warpglass::sim
