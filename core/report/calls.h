#pragma once

#include <optional>
#include <string_view>

#include "core/report/report.h"

// What follows from a report's call stacks.
namespace warpglass::report {

/// The innermost call that is in the kernel's own file and that no other stack reaches. Nothing if the
/// innermost frame is such a line itself.
std::optional<Frame> blamed_call(const std::optional<CallStack>& stack);

/// That call, or else the own line, of anything with a `file`, a `line` and a `call_stack`.
Frame shown_frame(const auto& place) {
  return blamed_call(place.call_stack).value_or(Frame{place.file, place.line});
}

/// In Kernel::call_sites.
std::optional<size_t> find_call(const Kernel& kernel, std::string_view file, uint32_t line);

/// Without its indentation; empty if the report has it neither as a line nor as a call.
std::string_view source_at(const Kernel& kernel, std::string_view file, uint32_t line);

}  // namespace warpglass::report
