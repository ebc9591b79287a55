#pragma once

#include "core/analysis/sums.h"
#include "core/sim/events/skipped_polls.h"

namespace warpglass::analysis {

/// Adds the traffic of sleeping warps. Each skipped request is like the mean of its instruction's others, and
/// finds its line in L2.
void add_skipped_polls(const events::LaunchInfo& launch, const events::SkippedPolls& skipped, Sums& sums);

}  // namespace warpglass::analysis
