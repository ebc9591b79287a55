#pragma once

#include "core/report/call_stack.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

report::Frame frame_of(const events::CallFrame& frame);

/// A deep stack keeps its innermost frames and its outermost.
report::CallStack call_stack_at(const events::LaunchInfo& launch, uint32_t site);

}  // namespace warpglass::analysis
