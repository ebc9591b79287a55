#pragma once

#include "core/sim/census/slopes.h"

namespace warpglass::sim {

/// Gives the results of an op that is about to run their slopes, and limits the dimensions so that these hold
/// and every predicate keeps its value. An access's address is left to its requests.
void follow_slopes(const Context& context, const Op& op, Slopes& slopes);

}  // namespace warpglass::sim
