#pragma once

#include "core/predict/job.h"
#include "core/report/report.h"
#include "core/sim/gpu.h"

namespace warpglass::whatif {

/// Gives findings the what-ifs that take more than addresses to find, and takes away those that the kernel's
/// own what-ifs rule out. The launch must just have run on the Gpu.
void advise(const Job& job, const launch::BoundLaunch& launch, const sim::Program& program,
            const sim::Gpu& gpu, report::Kernel& kernel);

}  // namespace warpglass::whatif
