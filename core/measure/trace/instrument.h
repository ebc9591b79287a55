#pragma once

#include <string>

#include "core/measure/trace/trace_plan.h"

namespace warpglass::measure {

/// The module's PTX with code at each of the plan's points that writes the log of log.h. Its line table is
/// that of with_own_line_numbers. Kernels keep their parameters, and statements their lines. The new code has
/// no branch, and never waits for a lane that is not already there, so it leaves the lanes of a warp as they
/// were.
std::string instrument(const TracePlan& plan, const ptx::Module& module, const ModuleText& part);

}  // namespace warpglass::measure
