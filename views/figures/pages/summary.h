#pragma once

#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

/// A launch at a glance, as rich text: what went wrong, what to fix, then its traffic.
std::string summary_page(const Subject& subject);

}  // namespace warpglass::views
