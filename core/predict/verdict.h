#pragma once

#include <span>

#include "core/analysis/locks/lock_finder.h"
#include "core/predict/predict.h"
#include "core/sim/gpu.h"

namespace warpglass {

/// Puts how a launch ended into the report's words: its status, and its fault or the cause of its hang.
void add_verdict(const events::LaunchInfo& launch, const sim::Outcome& outcome,
                 std::span<const analysis::HeldLock> locks, const PredictOptions& options,
                 report::Kernel& kernel);

}  // namespace warpglass
