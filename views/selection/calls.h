#pragma once

#include "views/selection/selection.h"

// How calls take part in a selection.
namespace warpglass::views {

/// The call, with the costliest line inside it.
Pick pick_of(const report::Kernel& kernel, const report::CallSite& call);

/// The line of a finding, a wait or a lock, with the call that is blamed for it.
Pick pick_at(const report::Kernel& kernel, const std::string& file, uint32_t line,
             const std::optional<report::CallStack>& stack);

/// The line that the source should show: the selected call, or the focused line. If the user chose no line,
/// and the focused one is a library's, it is the call from the kernel's own file.
std::optional<report::Frame> shown_position(const report::Kernel& kernel, const Selection& selection);

}  // namespace warpglass::views
