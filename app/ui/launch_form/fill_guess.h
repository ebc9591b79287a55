#pragma once

#include <string>

#include "app/ui/shell/worker.h"
#include "core/predict/job.h"
#include "core/predict/predict_options.h"

namespace warpglass::ui {

/// TYPE:COUNT:FILL for one of the job's buffers, with which the launches were seen to stay in bounds. `job`
/// is that of `file`. Throws InputError if no fill was found, and as predict does.
std::string guess_fill(const launch::LaunchFile& file, const Job& job, uint32_t buffer,
                       const PredictOptions& options, TaskContext& context);

}  // namespace warpglass::ui
