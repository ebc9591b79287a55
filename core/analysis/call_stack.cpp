#include "core/analysis/call_stack.h"

namespace warpglass::analysis {

report::Frame frame_of(const events::CallFrame& frame) {
  return {frame.file, frame.line, frame.function.empty() ? std::nullopt : std::optional(frame.function)};
}

report::CallStack call_stack_at(const events::LaunchInfo& launch, uint32_t site) {
  constexpr size_t kMaxInner = 4;
  constexpr size_t kMaxOuter = 12;
  report::CallStack stack;
  for (const events::CallFrame* frame = launch.locations[site].frame.get(); frame != nullptr;
       frame = frame->caller.get()) {
    if (stack.size() >= kMaxInner && frame->depth > kMaxOuter) continue;
    stack.push_back(frame_of(*frame));
    if (frame->has_other_callers) stack.back().has_other_callers = true;
  }
  return stack;
}

}  // namespace warpglass::analysis
