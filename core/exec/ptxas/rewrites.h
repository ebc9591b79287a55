#pragma once

#include "core/exec/decode/draft.h"

namespace warpglass::exec {

/// Makes the changes by which ptxas's machine code accesses memory differently from the PTX: it merges
/// neighbouring shared loads, has one lane make a warp's additions to one address, and turns a shared
/// floating-point addition into a loop.
void rewrite_as_ptxas(const ptx::Module& module, Draft& draft);

}  // namespace warpglass::exec
