#pragma once

#include <cstdint>

#include "core/ptx/module.h"
#include "core/sim/events/pipe.h"

namespace warpglass::sim {

/// One warp's part of an mma, wmma.mma or wgmma.
events::MachineCost tensor_cost_of(const ptx::Instruction& instruction, uint32_t capability);

}  // namespace warpglass::sim
