#pragma once

#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

/// What is chosen and the lines and buffers that take part in it, as a line or two of rich text. Empty if
/// nothing is chosen.
std::string relation_page(const Subject& subject);

}  // namespace warpglass::views
