#pragma once

#include "core/device/occupancy.h"
#include "core/sim/program.h"

// What a launch that only executes can leave out. Its results stay the same, unless its threads race.
namespace warpglass::sim {

/// The program with no waits for loads, and with direct accesses.
Program without_timing(Program program);

/// Unless blocks may wait for each other, an SM holds only a few warps, whose registers then stay in the
/// host's cache.
device::Occupancy untimed_occupancy(const Program& program, const Dim3& block, device::Occupancy occupancy);

}  // namespace warpglass::sim
