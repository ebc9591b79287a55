#pragma once

#include <functional>

#include "core/measure/server/gpu/driver.h"
#include "core/measure/server/gpu/metric_plan.h"

namespace warpglass::measure {

/// The plan for the counters that this GPU offers. Missing permissions are detected here.
MetricPlan plan_for(const OpenGpu& gpu, const std::string& chip);

struct Collection {
  report::Counters counters;
  uint32_t passes = 0;
};

/// Collects the plan's counters for the one kernel that `run` launches. For each pass it calls `prepare`,
/// whose work is not counted, and then `run`. Throws a Failure.
Collection collect_counters(const OpenGpu& gpu, const MetricPlan& plan,
                            const std::function<void(uint32_t pass)>& prepare,
                            const std::function<void()>& run);

/// Calls `run`, and returns the shared-memory carve-out that the driver chose for its kernel; -1 if unknown.
int64_t observe_carve_out(const std::function<void()>& run);

}  // namespace warpglass::measure
