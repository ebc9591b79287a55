#pragma once

#include "core/measure/protocol.h"
#include "core/predict/job.h"
#include "core/report/report.h"

// A launch's part of a measured report, as the rounds add to it.
namespace warpglass::measure {

/// The median of each counter, with its spread. `model` supplies what the driver does not tell.
report::Kernel measured_kernel(const launch::BoundLaunch& launch, const Measured& measured,
                               const device::Device& model);

/// A launch that faulted or outlasted its time.
report::Kernel failed_kernel(const launch::BoundLaunch& launch, const Failure& failure);

/// Adds the analyses of a log. Of their counters, it keeps only those that owe nothing to the model's caches.
void add_trace(report::Kernel traced, report::Kernel& kernel);

/// Adds the GPU's counts for each line of the source, in place of any that a trace gave.
void add_line_counts(const compile::Source& source, uint32_t module, const LineCounts& counts,
                     report::Kernel& kernel);

}  // namespace warpglass::measure
