#pragma once

#include <functional>
#include <vector>

#include "core/sim/hazards/hazard.h"
#include "core/sim/program.h"

namespace warpglass::sim {
struct Grid;
}

namespace warpglass::sim::hazards {

/// The same launch, decoded to compute the contents of these memories; null if that is not possible. The
/// program must last until the check ends.
using WithValues = std::function<const Program*(BufferSet wanted)>;

/// Executes a few blocks of a launch that has not started, and changes nothing. A pass with values follows
/// only if the first finds something that may be harmless.
std::vector<Hazard> check(const Grid& grid, const ptx::Module& module, const WithValues& with_values);

}  // namespace warpglass::sim::hazards
