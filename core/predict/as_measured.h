#pragma once

#include <optional>
#include <stop_token>

#include "core/predict/job.h"
#include "core/report/compare/conditions.h"

namespace warpglass {

/// As prepare_job, at each measured clock that the file does not set. The clocks of another GPU are not
/// taken. The job's notes say what was done.
Job prepare_job_as_measured(launch::LaunchFile file, const std::optional<report::Conditions>& measured,
                            const std::stop_token& stop = {});

}  // namespace warpglass
