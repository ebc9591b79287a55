#include "core/report/replay/element_maps.h"

#include <algorithm>

namespace warpglass::report {

ElementGrid grid_of(const ArrayShape& shape, const Region& region, uint64_t max_cells) {
  ElementGrid grid{shape, region};
  while (grid.cells_across() * grid.cells_down() > max_cells)
    ++(grid.cells_across() > grid.cells_down() ? grid.column_shift : grid.row_shift);
  return grid;
}

ArrayShape framed(ArrayShape shape, const Framing& framing) {
  if (const auto given = framing.columns.find(shape.name); given != framing.columns.end()) {
    shape.columns = std::clamp<uint64_t>(given->second, 1, shape.elements());
    shape.shape_origin = ShapeOrigin::given;
  }
  return shape;
}

}  // namespace warpglass::report
