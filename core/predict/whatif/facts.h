#pragma once

#include "core/analysis/findings/findings.h"
#include "core/launch/workload.h"
#include "core/report/report.h"
#include "core/sim/gpu.h"

namespace warpglass::whatif {

/// What the findings' rules ask about a launch that has just run on the Gpu. It refers to its arguments.
analysis::WhatIfFacts facts_of(const ptx::Module& module, const launch::Workload& workload,
                               const sim::Program& program, const sim::Gpu& gpu);

/// Takes away the findings' what-ifs that cannot be combined with the kernel's own, and gains that have none.
void drop_conflicting_what_ifs(report::Kernel& kernel);

}  // namespace warpglass::whatif
