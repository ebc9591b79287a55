#pragma once

#include <deque>
#include <vector>

#include "core/sim/machine/context.h"

namespace warpglass::sim {

/// Converts the workers' basic-block counts into instructions and branches per source location.
std::vector<events::Issued> count_issued(const Grid& grid, const std::deque<Worker>& workers);

}  // namespace warpglass::sim
