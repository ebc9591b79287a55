#pragma once

#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

/// The selected line's memory instructions, as rich text.
std::string line_details_page(const Subject& subject);

}  // namespace warpglass::views
