#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/kinds.h"

namespace warpglass::report {

/// A buffer or a shared array, as rows of elements. The last row may be short.
struct ArrayShape {
  std::string name;
  Space space = Space::global;
  uint64_t bytes = 0;
  uint32_t element_bytes = 1;
  uint64_t columns = 1;  ///< Elements per row.
  ShapeOrigin shape_origin = ShapeOrigin::folded;
  uint64_t offset = 0;  ///< Of a shared array, in its block's shared memory.

  uint64_t elements() const { return (bytes + element_bytes - 1) / element_bytes; }
  uint64_t rows() const { return (elements() + columns - 1) / columns; }
};

/// Where an array is used, in a few thousand cells. Each list has an entry per cell, row by row, or is empty.
struct ArrayMap : ArrayShape {
  uint64_t cell_rows = 1;  ///< A cell's size, in elements.
  uint64_t cell_columns = 1;
  std::vector<uint64_t> sectors;  ///< Requested.
  std::vector<uint64_t> l1_misses;
  std::vector<uint64_t> l2_misses;
  std::vector<uint64_t> footprint;  ///< Distinct sectors, in place of the above for a sampled launch.
  std::vector<uint64_t> accesses;   ///< To a shared array, by the threads of block 0.

  uint64_t cells_across() const { return (columns + cell_columns - 1) / cell_columns; }
  uint64_t cells_down() const { return (rows() + cell_rows - 1) / cell_rows; }
};

}  // namespace warpglass::report
