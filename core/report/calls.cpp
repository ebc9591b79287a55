#include "core/report/calls.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/report/derived.h"

namespace warpglass::report {

std::optional<Frame> blamed_call(const std::optional<CallStack>& stack) {
  if (!stack || stack->size() < 2) return std::nullopt;
  const auto is_shared = [](const Frame& frame) { return frame.has_other_callers.value_or(false); };
  if (stack->front().file == stack->back().file && std::ranges::none_of(*stack, is_shared))
    return std::nullopt;
  auto call = stack->end() - 1;
  for (auto inner = call - 1; inner != stack->begin() && !is_shared(*inner); --inner) {
    if (inner->file == call->file) call = inner;
  }
  return *call;
}

std::optional<size_t> find_call(const Kernel& kernel, std::string_view file, uint32_t line) {
  if (!kernel.call_sites) return std::nullopt;
  const auto found = std::ranges::find_if(
      *kernel.call_sites, [&](const CallSite& one) { return one.line == line && one.file == file; });
  if (found == kernel.call_sites->end()) return std::nullopt;
  return found - kernel.call_sites->begin();
}

std::string_view source_at(const Kernel& kernel, std::string_view file, uint32_t line) {
  if (const auto found = find_line(kernel, file, line)) return trimmed(kernel.lines[*found].text);
  const auto call = find_call(kernel, file, line);
  return call ? trimmed((*kernel.call_sites)[*call].text) : std::string_view();
}

}  // namespace warpglass::report
