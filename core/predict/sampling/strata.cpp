#include "core/predict/sampling/strata.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace warpglass {

std::vector<Stratum> strata_of(const Dim3& grid) {
  std::vector<Stratum> strata{{.size = grid}};
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    std::vector<Stratum> parts;
    for (Stratum part : strata) {
      while (part.first[axis] < grid[axis]) {
        const bool is_edge = part.first[axis] == 0 || part.first[axis] == grid[axis] - 1;
        part.size[axis] = is_edge ? 1 : grid[axis] - 2;
        parts.push_back(part);
        part.first[axis] += part.size[axis];
      }
    }
    strata = std::move(parts);
  }
  std::ranges::stable_sort(strata, {}, [](const Stratum& stratum) { return volume(stratum.size); });
  return strata;
}

std::vector<uint64_t> spread_over(const Stratum& stratum, const Dim3& grid, uint64_t count, uint32_t series) {
  // Irrational steps, so that the blocks fall in step with no period of the kernel.
  const std::array steps{std::numbers::phi, std::numbers::sqrt2, std::numbers::sqrt3};
  const bool takes_all = count >= volume(stratum.size);
  std::vector<uint64_t> blocks;
  for (uint64_t number = 0; number < std::min(count, volume(stratum.size)); ++number) {
    Dim3 position = coordinates_of(number, stratum.size);
    for (size_t axis = 0; axis < position.size() && !takes_all; ++axis) {
      const uint64_t pair = (series * count + number) / 2 + 1;
      const auto at =
          static_cast<uint32_t>(std::fmod(static_cast<double>(pair) * steps[axis], 1) * stratum.size[axis]);
      position[axis] = number % 2 == 0 ? at : stratum.size[axis] - 1 - at;
    }
    const auto& [x, y, z] = stratum.first;
    blocks.push_back(((uint64_t{z} + position[2]) * grid[1] + y + position[1]) * grid[0] + x + position[0]);
  }
  std::ranges::sort(blocks);
  return blocks;
}

}  // namespace warpglass
