#pragma once

#include "core/sim/op.h"

namespace warpglass::sim {

/// For a launch with no time and no events: makes a plain load or store go straight to its bytes, with no
/// shapes or requests. Whatever is unusual, such as a fault, is still left to the op's own handler.
void access_directly(Op& op);

}  // namespace warpglass::sim
