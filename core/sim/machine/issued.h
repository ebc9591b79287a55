#pragma once

#include <deque>
#include <vector>

#include "core/sim/machine/context.h"

namespace warpglass::sim {

/// Turns the workers' counts of basic blocks into instructions and branches for each place.
std::vector<events::Issued> count_issued(const Grid& grid, const std::deque<Worker>& workers);

}  // namespace warpglass::sim
