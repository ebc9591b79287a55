#include "core/sim/machine/progress_watch.h"

#include "core/sim/machine/context.h"

namespace warpglass::sim {
namespace {

/// Hashes where the lanes are, and the registers that can end a loop, into `states`.
Lanes with_registers(const Context& context, const Op& branch, uint64_t common, Lanes states) {
  common = scramble(common + (&branch - context.op_at(0)));
  for (const Frame& frame : context.group().calls)
    common = scramble(common + (frame.return_to - context.op_at(0)));
  for (uint64_t& state : states) state += common;
  for (Operand ending : branch.loop.ending) {
    Lanes scratch;
    const Lanes& values = context.lanes(ending, scratch);
    for (uint32_t lane = 0; lane < kWarpSize; ++lane)
      states[lane] = std::rotl(states[lane], 23) * kGolden + low_bits(values[lane], ending.bits);
  }
  return states;
}

}  // namespace

void ProgressWatch::Recurrence::note(LaneMask lanes, const Lanes& states) {
  for_each_bit(lanes & has_first,
               [&](uint32_t lane) { (states[lane] == first[lane] ? returned : moved) |= 1U << lane; });
  for_each_bit(lanes & ~has_first, [&](uint32_t lane) { first[lane] = states[lane]; });
  has_first |= lanes;
}

void ProgressWatch::note_iteration(const Context& context, const Op& branch, uint64_t memory) {
  const Loop& loop = branch.loop;
  if (loop.only_polls) {
    has_waited_ = true;
    // Memory is left out, since a wait may count its iterations there.
    polls_.note(context.mask, loop.reads_clock ? tickets_ : with_registers(context, branch, 0, tickets_));
    return;
  }
  (loop.is_idle ? computing_ : working_) |= context.mask;

  // A callee's registers say nothing of its caller's, so states are compared in the outermost function.
  const size_t depth = context.group().calls.size();
  if (depth < call_depth_) {
    call_depth_ = depth;
    iterations_ = {};
  }
  if (depth == call_depth_ && !loop.reads_clock)
    iterations_.note(context.mask, with_registers(context, branch, memory, tickets_));
}

}  // namespace warpglass::sim
