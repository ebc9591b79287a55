#pragma once

#include <functional>

#include "core/sim/machine/context.h"

// How a warp's lanes diverge and reconverge. Each function that returns an op returns the warp's next one,
// which may be another group's, or null once the warp has exited or has to wait.
namespace warpglass::sim {

/// Moves some of the running lanes into a group of their own at `pc`, which becomes the running one. The
/// rest stay runnable at the pc that their group has.
void split_off(Context& context, LaneMask lanes, const Op* pc);

/// Makes the running lanes reconverge at the end of each region that contains the op.
void expect_join(Context& context, const Op& op);

/// Sends each running lane to the op that `target_of` gives it, in one group per op. True if they diverge.
bool scatter(Context& context, const Op& op, const std::function<const Op*(uint32_t lane)>& target_of);

/// Waits if the lanes reconverge here, and releases them from the joins of the regions that they have left.
const Op* arrive_at_label(Context& context, const Op& label);

/// Waits until `lanes` have all reached a .sync instruction.
const Op* arrive_at_sync(Context& context, const Op& op, LaneMask lanes);

/// Waits at a block's barrier. `threads` is 0 for the whole block.
const Op* arrive_at_barrier(Context& context, const Op& op, uint32_t barrier, uint32_t threads);

/// Lets a warp that waits at a barrier go on.
void leave_barrier(Warp& warp);

/// Records the warp's arrival at a barrier without waiting for it.
void signal_barrier(Context& context, uint32_t barrier, uint32_t threads);

/// A loop on plain loads is treated as a wait after this many iterations, so that no lane starves.
inline constexpr uint32_t kIterationsBeforeYielding = 1 << 16;

bool could_run_other_lanes(const Context& context);

/// The running lanes are about to repeat a waiting loop at `pc`, so other lanes run first.
const Op* yield_to_other_lanes(Context& context, const Op* pc);

/// Ends the active lanes. The rest of the group continues at `next`.
const Op* exit_lanes(Context& context, const Op* next);

}  // namespace warpglass::sim
