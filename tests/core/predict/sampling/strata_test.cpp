#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "core/predict/sampling/strata.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Strata, CoverAGridOnceAndSpreadInMirroredPairs) {
  for (const Dim3 grid : {Dim3{1, 1, 1}, Dim3{9, 1, 1}, Dim3{2, 7, 1}, Dim3{5, 4, 3}}) {
    std::multiset<uint64_t> blocks;
    for (const Stratum& stratum : strata_of(grid)) {
      for (uint64_t block : spread_over(stratum, grid, 1000, 0)) blocks.insert(block);
    }
    EXPECT_EQ(blocks.size(), volume(grid));
    EXPECT_EQ(std::set(blocks.begin(), blocks.end()).size(), volume(grid));
  }
  const std::vector<uint64_t> some = spread_over({.size = {1000, 1, 1}}, {1000, 1, 1}, 10, 0);
  EXPECT_EQ(std::reduce(some.begin(), some.end()), 5 * 999U);
}

}  // namespace
}  // namespace warpglass::testing
