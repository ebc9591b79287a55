#pragma once

#include <optional>
#include <vector>

#include "core/report/report.h"

namespace warpglass::views {

/// For each line of one kernel, the index of the same line in another, if any. No index appears twice.
using LineMatches = std::vector<std::optional<size_t>>;

/// Follows lines through an edit: by file and text in order, then a moved line by its text, then an edited
/// one by its likeness to a line between the same neighbours. Lines with no text match by number.
LineMatches match_lines(const report::Kernel& from, const report::Kernel& to);

}  // namespace warpglass::views
