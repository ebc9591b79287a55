#pragma once

#include <vector>

#include "core/report/report.h"
#include "core/sim/events/launch_info.h"
#include "core/sim/hazards/hazard.h"

namespace warpglass {

/// Words the hazards, with their cures. Those of one rule between the same two lines make one finding.
std::vector<report::Finding> findings_of(std::vector<sim::hazards::Hazard> hazards,
                                         const events::LaunchInfo& launch);

}  // namespace warpglass
