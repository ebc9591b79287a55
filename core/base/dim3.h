#pragma once

#include <array>
#include <cstdint>

namespace warpglass {

/// The x, y and z of a grid, a block, or an index into one.
using Dim3 = std::array<uint32_t, 3>;

constexpr uint64_t volume(const Dim3& size) { return uint64_t{size[0]} * size[1] * size[2]; }

/// The coordinates of a linear index, with x varying fastest.
constexpr Dim3 coordinates_of(uint64_t index, const Dim3& size) {
  return {static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
          static_cast<uint32_t>(index / size[0] / size[1])};
}

constexpr uint64_t index_of(const Dim3& coordinates, const Dim3& size) {
  return (uint64_t{coordinates[2]} * size[1] + coordinates[1]) * size[0] + coordinates[0];
}

}  // namespace warpglass
