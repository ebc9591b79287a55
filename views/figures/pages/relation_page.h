#pragma once

#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

/// The selection and its related lines and buffers, as a line or two of rich text. Empty if
/// nothing is selected.
std::string relation_page(const Subject& subject);

}  // namespace warpglass::views
