#pragma once

#include "core/sim/decode/ir.h"

namespace warpglass::sim {

/// Makes the changes by which ptxas's machine code accesses memory differently from the PTX: it merges
/// neighbouring shared loads, has one lane make a warp's additions to one address, and turns a shared
/// floating-point addition into a loop.
void rewrite_as_ptxas(const ptx::Module& module, Ir& ir);

}  // namespace warpglass::sim
