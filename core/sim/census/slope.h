#pragma once

#include <array>
#include <cstdint>

#include "core/sim/value.h"

namespace warpglass::sim {

/// One traced block stands for a box of blocks, and one traced loop iteration for a run of iterations. The
/// dimensions of that space are the grid's z, y and x, and then the folded loops from the outermost.
inline constexpr uint32_t kGridDimensions = 3;
inline constexpr uint32_t kMaxFoldedLoops = 5;
inline constexpr uint32_t kDimensions = kGridDimensions + kMaxFoldedLoops;

using DimensionMask = uint8_t;
inline constexpr DimensionMask kLoopDimensions = 0xFF << kGridDimensions & 0xFF;

constexpr uint32_t dimension_of_axis(uint64_t axis) { return kGridDimensions - 1 - axis; }

/// How much a value grows per step along each dimension, modulo its width.
class Slope {
 public:
  int64_t operator[](uint32_t dimension) const { return along_[dimension]; }
  /// Those along which it is not zero.
  DimensionMask dimensions() const { return dimensions_; }
  bool is_zero() const { return dimensions_ == 0; }

  void set(uint32_t dimension, int64_t growth) {
    along_[dimension] = growth;
    dimensions_ = (dimensions_ & ~(1U << dimension)) | (growth != 0 ? 1U << dimension : 0);
  }

  /// Applies `change` to each part that is not zero.
  Slope map(auto change) const {
    Slope changed;
    for_each_bit(dimensions_, [&](uint32_t dimension) { changed.set(dimension, change(along_[dimension])); });
    return changed;
  }

  /// The dimensions whose part is not zero and passes the test.
  DimensionMask where(auto test) const {
    return map([&](int64_t growth) { return test(growth) ? 1 : 0; }).dimensions();
  }

  Slope plus(const Slope& other, uint64_t factor = 1) const {
    Slope sum = *this;
    for_each_bit(other.dimensions_, [&](uint32_t dimension) {
      sum.set(dimension, static_cast<int64_t>(along_[dimension] + factor * other[dimension]));
    });
    return sum;
  }
  Slope minus(const Slope& other) const { return plus(other, ~uint64_t{0}); }

  bool operator==(const Slope&) const = default;

 private:
  std::array<int64_t, kDimensions> along_{};
  DimensionMask dimensions_ = 0;
};

}  // namespace warpglass::sim
