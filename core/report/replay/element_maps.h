#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/report/arrays.h"
#include "core/report/replay/query.h"

namespace warpglass::report {

/// The lowest-numbered of the blocks, warps or SMs that touch something.
template <typename Number>
struct Lowest {
  static constexpr Number kNone = static_cast<Number>(~Number{0});

  Number number = kNone;
  bool has_others = false;

  void add(Number one) {
    has_others |= number != one && number != kNone;
    number = one < number ? one : number;
  }
};

/// What a cache did with the sectors of a cell's elements, summed over those elements.
struct ElementCaching {
  uint64_t misses = 0;
  uint64_t reuses = 0;
  uint64_t distance = 0;  ///< Summed over the reuses.
};

/// A rectangle of an array's elements. A count is summed over them.
struct ElementCell {
  uint64_t accesses = 0;  ///< By threads.
  uint64_t writes = 0;    ///< Among those.
  uint64_t first_touch = UINT64_MAX;
  std::array<ElementCaching, 2> caching{};  ///< By CacheLevel.
  Lowest<uint64_t> block;
  Lowest<uint16_t> sm;
  Lowest<uint8_t> warp;
  uint32_t lines = 0;  ///< A bit for each of ElementMaps::lines.
};

/// A region of an array, as a grid of cells.
struct ElementGrid {
  ArrayShape shape;
  Region region;
  unsigned row_shift = 0;  ///< A cell has a power of two of rows, and of columns.
  unsigned column_shift = 0;

  uint64_t cells_across() const { return ((region.columns - 1) >> column_shift) + 1; }
  uint64_t cells_down() const { return ((region.rows - 1) >> row_shift) + 1; }
};

/// The finest grid of a region that has at most that many cells.
ElementGrid grid_of(const ArrayShape& shape, const Region& region, uint64_t max_cells);

/// With the user's row length, if there is one.
ArrayShape framed(ArrayShape shape, const Framing& framing);

struct ElementMap : ElementGrid {
  static constexpr uint64_t kTimeColumns = 512;
  static constexpr uint64_t kAddressRows = 256;

  std::vector<ElementCell> cells;  ///< Row by row. Empty for an array that was not asked for.
  /// Accesses by equal parts of the array, and within each by equal parts of ElementMaps::time.
  std::vector<uint64_t> by_time;

  uint64_t address_rows() const { return shape.elements() < kAddressRows ? shape.elements() : kAddressRows; }
};

struct ElementMaps {
  /// Over all of a launch's arrays. It bounds a replay's memory, and the time to draw.
  static constexpr uint64_t kMaxCells = 1 << 20;

  std::vector<ElementMap> maps;  ///< One for each of Kernel::arrays.
  std::vector<size_t> lines;     ///< Up to 32 of Kernel::lines, the costliest first.
  /// The cycles that were counted. Without it the maps are of a sampled launch, and know no cache, SM or
  /// time.
  std::optional<Cycles> time;
};

}  // namespace warpglass::report
