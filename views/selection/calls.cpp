#include "views/selection/calls.h"

#include <algorithm>

#include "core/report/calls.h"
#include "core/report/derived.h"

namespace warpglass::views {
namespace {

std::optional<report::Frame> call_into_library(const report::Line& line) {
  const auto worst = std::ranges::max_element(line.accesses, {}, [](const report::Access& access) {
    return std::pair(access.actual - std::min(access.actual, access.ideal), access.actual);
  });
  if (worst == line.accesses.end()) return std::nullopt;
  std::optional<report::Frame> call = report::blamed_call(worst->call_stack);
  return call && call->file != line.file ? call : std::nullopt;
}

}  // namespace

Pick pick_of(const report::Kernel& kernel, const report::CallSite& call) {
  Pick pick{.call = report::Frame{call.file, call.line}};
  for (const report::CalledLine& inside : call.inside) {
    if (!pick.line) pick.line = report::find_line(kernel, inside.file, inside.line);
  }
  return pick;
}

Pick pick_at(const report::Kernel& kernel, const std::string& file, uint32_t line,
             const std::optional<report::CallStack>& stack) {
  Pick pick{.line = report::find_line(kernel, file, line)};
  if (const auto call = report::blamed_call(stack)) pick.call = {call->file, call->line};
  return pick;
}

std::optional<report::Frame> shown_position(const report::Kernel& kernel, const Selection& selection) {
  if (selection.call) return selection.call;
  const std::optional<size_t> focused = focused_line(kernel, selection);
  if (!focused) return std::nullopt;
  const report::Line& line = kernel.lines[*focused];
  const report::Frame own{line.file, line.line};
  return selection.line ? own : call_into_library(line).value_or(own);
}

}  // namespace warpglass::views
