#include "core/sim/machine/progress_watch.h"

#include "core/sim/machine/context.h"

namespace warpglass::sim {

void ProgressWatch::note_turn(const Context& context, const Op& branch, uint64_t memory) {
  const Loop& loop = branch.loop;
  if (loop.only_polls) {
    has_waited_ = true;
    return;
  }
  (loop.is_idle ? computing_ : working_) |= context.mask;

  // A callee's registers say nothing of its caller's, so states are compared in the outermost function.
  const auto& calls = context.group().calls;
  if (calls.size() < call_depth_) {
    call_depth_ = calls.size();
    has_first_state_ = cycling_ = 0;
  }
  if (calls.size() != call_depth_ || loop.reads_clock) return;

  uint64_t common = scramble(memory + (&branch - context.op_at(0)));
  for (const Frame& frame : calls) common = scramble(common + (frame.return_to - context.op_at(0)));
  Lanes states;
  states.fill(common);
  for (Operand steering : loop.steering) {
    Lanes scratch;
    const Lanes& values = context.lanes(steering, scratch);
    for (uint32_t lane = 0; lane < kLanes; ++lane)
      states[lane] = std::rotl(states[lane], 23) * kGolden + low_bits(values[lane], steering.bits);
  }
  for_each_bit(context.mask & has_first_state_,
               [&](uint32_t lane) { cycling_ |= LaneMask{states[lane] == first_states_[lane]} << lane; });
  for_each_bit(context.mask & ~has_first_state_, [&](uint32_t lane) { first_states_[lane] = states[lane]; });
  has_first_state_ |= context.mask;
}

}  // namespace warpglass::sim
