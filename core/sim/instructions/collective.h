#pragma once

#include "core/sim/decode/decoder.h"

namespace warpglass::sim {

/// Makes the lanes of `members` wait for each other. With `exchanges_values`, they must then run as one
/// group.
void emit_convergence(Decoder& in, Operand members, bool exchanges_values);

/// Whether `op` makes lanes wait for `next`, and that is a shuffle, vote, match, reduction or election.
bool precedes_collective(const Op& op, const Op& next);

}  // namespace warpglass::sim
