#pragma once

#include <optional>
#include <string>

#include "core/predict/sweep/results.h"
#include "core/report/compare/basis.h"

// Ranks the points of a sweep by time.
namespace warpglass::sweep {

/// Of all of its launches together; nothing unless each completed.
std::optional<report::Reading> duration_of(const Point& point);

/// Which point is fastest, and by how much. Empty unless two points have a duration.
std::string fastest_text(const Results& results);

/// With a fixed grid, smaller blocks do less work, which would look like an improvement.
bool blocks_change_the_threads(const Results& results);

}  // namespace warpglass::sweep
