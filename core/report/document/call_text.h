#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/report/call_stack.h"

// Call stacks and the names of templates in words, the same in the window and on the command line.
namespace warpglass::report {

/// "called from k.cu:9", for the call that is blamed; empty if the stack has no caller.
std::string caller_text(const std::optional<CallStack>& stack);

/// "fetch at k.cu:2", or only the location.
std::string frame_text(const Frame& frame);

/// "fetch at k.cu:2 ← scale at k.cu:9"
std::string stack_text(const CallStack& stack);

/// A long name loses its namespaces, and then its template arguments from the innermost: "gemm<128,
/// Tile<…>>".
std::string short_kernel_name(std::string_view name, size_t width = 48);

}  // namespace warpglass::report
