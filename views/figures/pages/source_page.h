#pragma once

#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

/// A launch's source as HTML tables, with the cost of each line. A long file is cut down to the lines near
/// those with a cost. Empty if the report has no lines.
std::string source_html(const Subject& subject);

/// The id of the row for an entry of Kernel::lines.
std::string line_anchor(size_t launch, size_t line);
/// The same for an entry of Kernel::call_sites.
std::string call_anchor(size_t launch, size_t call);

}  // namespace warpglass::views
