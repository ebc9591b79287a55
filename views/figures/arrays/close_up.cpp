#include "views/figures/arrays/close_up.h"

#include <algorithm>
#include <cmath>

namespace warpglass::views {
namespace {

/// Every one of a launch's arrays can have a close-up of this side in single elements.
constexpr double kMinSide = 128;
constexpr double kMinCellsInView = 128;

/// Twice the range, within the array: its start and its length.
std::pair<uint64_t, uint64_t> around(Range range, uint64_t length) {
  const uint64_t size = std::min(length, static_cast<uint64_t>(std::max(kMinSide, 2 * range.size())));
  const double start = std::max(0.0, (range.from + range.to - static_cast<double>(size)) / 2);
  return {std::min(static_cast<uint64_t>(start), length - size), size};
}

bool serves(uint64_t start, uint64_t length, Range range) {
  const auto size = static_cast<double>(length);
  return static_cast<double>(start) <= range.from && range.to <= static_cast<double>(start) + size &&
         size <= std::max(kMinSide, 5 * range.size());
}

}  // namespace

std::optional<report::Region> close_up_for(const report::ElementGrid& whole, Range x, Range y,
                                           std::optional<report::Region> current) {
  const auto is_coarse = [](Range range, unsigned shift) {
    return shift != 0 && range.size() < std::ldexp(kMinCellsInView, static_cast<int>(shift));
  };
  if (!is_coarse(x, whole.column_shift) && !is_coarse(y, whole.row_shift)) return std::nullopt;
  if (current && serves(current->column, current->columns, x) && serves(current->row, current->rows, y))
    return current;
  const auto [row, rows] = around(y, whole.region.rows);
  const auto [column, columns] = around(x, whole.region.columns);
  const report::Region region{row, column, rows, columns};
  return region != whole.region ? std::optional(region) : std::nullopt;
}

}  // namespace warpglass::views
