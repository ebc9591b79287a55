#pragma once

#include "core/sim/op.h"

// The handlers that begin and end basic blocks.
namespace warpglass::sim {

/// A branch's mode: where lanes part, those that take it run first, in place of those that fall through.
inline constexpr uint32_t kTakenLanesFirst = 1;

const Op* run_label(Context& context, const Op& op);
const Op* run_end_of_block(Context& context, const Op& op);
const Op* run_branch(Context& context, const Op& op);
const Op* run_exit(Context& context, const Op& op);
const Op* run_return(Context& context, const Op& op);

/// Faults with Program::texts[mode].
const Op* run_trap(Context& context, const Op& op);

}  // namespace warpglass::sim
