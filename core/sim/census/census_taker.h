#pragma once

#include "core/sim/census/census.h"
#include "core/sim/machine/context.h"
#include "core/sim/machine/task_pool.h"

namespace warpglass::sim {

/// Divides the grid into classes of blocks, and traces one block of each. See Gpu::take_census.
CensusOutcome take_census(const Grid& grid, TaskPool& pool, CensusObserver& observer,
                          const RunOptions& options,
                          const std::function<void(const CensusTally&)>& on_progress);

}  // namespace warpglass::sim
