#pragma once

#include <stop_token>

#include "core/measure/client/measure.h"
#include "core/measure/protocol.h"
#include "core/measure/trace/trace_plan.h"

namespace warpglass::measure {

/// The job in a form that needs no file and no compiler. `trace` is null for no trace. Where a buffer is
/// `auto`, this predicts the job to learn its size. Throws InputError or Cancelled.
Order make_order(const Job& job, const Options& options, const TracePlan* trace, const std::stop_token& stop);

}  // namespace warpglass::measure
