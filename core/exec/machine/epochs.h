#pragma once

#include "core/cache/l2.h"
#include "core/device/occupancy.h"
#include "core/exec/machine/context.h"
#include "core/exec/machine/task_pool.h"
#include "core/exec/run.h"

namespace warpglass::exec {

/// Runs a launch. Within an epoch the SMs cannot affect each other, and L2 serves the epoch before, so all
/// of them run in parallel. What does pass between SMs happens at the epoch's end, in a fixed order.
Outcome run_epochs(const Grid& grid, const device::Occupancy& occupancy, cache::L2& l2, TaskPool& pool,
                   trace::Observer& observer, const RunOptions& options);

}  // namespace warpglass::exec
