#pragma once

#include <string>
#include <vector>

#include "views/selection/selection.h"

namespace warpglass::views {

/// The touched cells of those of Kernel::arrays as CSV: a replay's if there is one, or else the report's.
std::string arrays_csv(const Subject& subject, const std::vector<size_t>& shown);

}  // namespace warpglass::views
