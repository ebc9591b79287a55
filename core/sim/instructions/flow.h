#pragma once

#include "core/sim/op.h"

// The handlers that begin and end basic blocks.
namespace warpglass::sim {

class Emitter;

const Op* run_label(Context& context, const Op& op);
const Op* run_end_of_block(Context& context, const Op& op);
const Op* run_branch(Context& context, const Op& op);
const Op* run_exit(Context& context, const Op& op);
const Op* run_return(Context& context, const Op& op);
const Op* run_trap(Context& context, const Op& op);

/// Emits a branch to the label, for the lanes that pass the current guard.
void emit_branch(Emitter& out, uint32_t label);

}  // namespace warpglass::sim
