#pragma once

#include <cstdint>
#include <vector>

#include "core/base/dim3.h"

namespace warpglass {

/// A box of blocks that are likely to behave alike: a corner, an edge, a face or the interior of the grid.
struct Stratum {
  Dim3 first{};
  Dim3 size{};
};

/// They cover the grid once, the smallest first.
std::vector<Stratum> strata_of(const Dim3& grid);

/// The linear indices of `count` blocks spread evenly over the stratum, or of all of its blocks if it has no
/// more. They come in pairs that mirror each other, so that a linear trend in their work cancels. Each
/// `series` gives other blocks.
std::vector<uint64_t> spread_over(const Stratum& stratum, const Dim3& grid, uint64_t count, uint32_t series);

}  // namespace warpglass
