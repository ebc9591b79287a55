#pragma once

#include <string>
#include <vector>

#include "core/report/report.h"
#include "core/sim/events/launch_info.h"

// What the rules that find hazards share.
namespace warpglass::analysis {

/// `thread` is a linear index in the grid, and `action` follows its name: "writes tile+4".
report::HazardAccess hazard_access(const events::LaunchInfo& launch, uint32_t site, uint64_t thread,
                                   std::string action);

/// The finding is placed at the last of the accesses, of which there must be one.
report::Finding hazard_finding(report::Rule rule, std::vector<report::HazardAccess> accesses,
                               std::string message, std::string advice);

/// Lists the hazards before the kernel's other findings, in the order of their rules.
void add_hazards(report::Kernel& kernel, const std::vector<report::Finding>& hazards);

}  // namespace warpglass::analysis
