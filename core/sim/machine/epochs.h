#pragma once

#include "core/device/occupancy.h"
#include "core/sim/cache/l2.h"
#include "core/sim/machine/context.h"
#include "core/sim/machine/task_pool.h"
#include "core/sim/run.h"

namespace warpglass::sim {

/// Runs a launch. Within an epoch the SMs cannot affect each other, and L2 serves the epoch before, so all
/// of them run in parallel. What does pass between SMs happens at the epoch's end, in a fixed order.
Outcome run_epochs(const Grid& grid, const device::Occupancy& occupancy, cache::L2& l2, TaskPool& pool,
                   events::Observer& observer, const RunOptions& options);

}  // namespace warpglass::sim
