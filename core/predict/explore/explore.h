#pragma once

#include <memory>

#include "core/predict/job.h"
#include "core/predict/predict_options.h"
#include "core/report/replay/detail.h"

namespace warpglass::explore {

/// For Report::replayer. The report must be `predict`'s of that job with those options.
std::shared_ptr<const report::Replayer> new_replayer(std::shared_ptr<const Job> job, PredictOptions options,
                                                     const report::Report& report);

}  // namespace warpglass::explore
