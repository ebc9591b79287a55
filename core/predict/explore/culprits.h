#pragma once

#include <memory>

#include "core/predict/explore/recorder.h"

namespace warpglass::explore {

/// Fills Detail::culprits, for the query's sets or else its bin, within its time. Null if it has neither.
std::unique_ptr<Recorder> new_culprit_recorder(const Question& question);

}  // namespace warpglass::explore
