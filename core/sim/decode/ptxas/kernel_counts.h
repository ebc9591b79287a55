#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/launch/workload.h"
#include "core/ptx/module.h"
#include "core/sim/decode/ptxas/machine_counts.h"

namespace warpglass::sim {

/// For each instruction of a launch's kernel, what its machine code does, where that is known. A kernel that
/// a what-if has put together takes the counts of the instructions that it copied.
std::vector<std::optional<MachineCount>> machine_counts_of(const ptx::Module& module,
                                                           const launch::BoundLaunch& launch,
                                                           uint32_t capability);

}  // namespace warpglass::sim
