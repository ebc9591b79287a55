#pragma once

#include <cstdint>

#include "core/ptx/module.h"

namespace warpglass::sim::hazards {

/// nvcc turns `if (tid == 0) x += scalar` into a load by every thread and a select. True if this instruction
/// looks like such a load, whose value only a leader uses.
bool is_speculative_load(const ptx::Function& function, uint32_t index);

}  // namespace warpglass::sim::hazards
