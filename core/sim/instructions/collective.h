#pragma once

#include "core/sim/decode/decoder.h"

namespace warpglass::sim {

/// Has the lanes of `members` wait for each other. With `exchanges_values`, they must then run as one group.
void emit_convergence(Decoder& in, Operand members, bool exchanges_values);

/// Whether the op makes lanes wait for the shuffle, vote, match, reduction or election that follows it.
bool precedes_collective(const Op& op);

}  // namespace warpglass::sim
