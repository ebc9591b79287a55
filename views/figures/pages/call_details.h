#pragma once

#include <string>

#include "views/selection/selection.h"

// The parts of a line's details that are about calls, as markup. Each is empty if it has nothing to say.
namespace warpglass::views {

/// The selected call, and the costliest lines inside it.
std::string chosen_call_markup(const Subject& subject);

/// The calls that reach a line, each with what the line costs there.
std::string callers_markup(const Subject& subject, const report::Line& line);

/// "called from k.cu:9", with a link, and the whole stack as its tooltip.
std::string caller_markup(const report::Kernel& kernel, const std::optional<report::CallStack>& stack);

}  // namespace warpglass::views
