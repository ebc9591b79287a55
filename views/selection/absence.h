#pragma once

#include <string>
#include <string_view>

#include "views/selection/selection.h"

namespace warpglass::views {

/// Why a kernel lacks a part that comes from a trace of addresses, and how to get it.
std::string why_absent(const Subject& subject, std::string_view part);

/// Why something that needs a replay is not there: it is under way, or it is not possible.
std::string why_not_replayed(const Subject& subject);

/// "first 12% of the launch" if the trace buffer filled; otherwise empty.
std::string logged_part(const report::Kernel& kernel);

}  // namespace warpglass::views
