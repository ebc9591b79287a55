#pragma once

#include <string>

#include "app/ui/shell/worker.h"
#include "core/predict/job.h"
#include "core/predict/predict_options.h"

namespace warpglass::ui {

/// Returns a TYPE:COUNT:FILL for one of the job's buffers with which the launches stayed in bounds. `job` is
/// prepared from `file`. Throws InputError if there is no such fill, and whatever predict throws.
std::string guess_fill(const launch::LaunchFile& file, const Job& job, uint32_t buffer,
                       const PredictOptions& options, TaskContext& context);

}  // namespace warpglass::ui
