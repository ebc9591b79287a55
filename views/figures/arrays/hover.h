#pragma once

#include "views/figures/arrays/shading.h"

namespace warpglass::views {

/// The shape in which one of Kernel::arrays is drawn.
const report::ArrayShape& shape_shown(const Subject& subject, size_t array);

/// The finest of a replay's cells that holds an element.
struct FoundCell {
  const report::ElementCell* cell = nullptr;
  report::Region region;
};
FoundCell find_cell(const Subject& subject, size_t array, uint64_t row, uint64_t column);

/// What is known of the element at a point. A click picks the block, and perhaps the warp, that touches it.
Probe probe_element(const Subject& subject, size_t array, ColourBy by, Point at);

}  // namespace warpglass::views
