#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "core/analysis/reuse/cache_sums.h"
#include "core/analysis/reuse/device_history.h"
#include "core/analysis/reuse/sm_history.h"
#include "core/analysis/sharing/overlap.h"

namespace warpglass::analysis {
namespace {

TEST(Overlap, CountsTheDistinctSectorsOfEachPair) {
  Overlap overlap({0, 5, 9});
  overlap.footprint_of(0)->add(1, 0b0111);
  overlap.footprint_of(0)->add(1, 0b0001);
  overlap.footprint_of(5)->add(1, 0b1110);
  overlap.footprint_of(5)->add(2, 0b0001);
  overlap.footprint_of(9)->add(2, 0b0011);
  EXPECT_EQ(overlap.footprint_of(6), nullptr);
  EXPECT_EQ(overlap.pairs(), (std::vector<report::SharedSectors>{{0, 5, 2}, {5, 9, 1}}));
}

TEST(Overlap, ALargeGridIsCoveredByItsCorner) {
  const auto blocks = corner_blocks({1000, 1000, 1});
  ASSERT_EQ(blocks.size(), 256U);
  EXPECT_EQ(blocks[16], 1000U);
  EXPECT_EQ(corner_blocks({3, 2, 2}).size(), 12U);
}

}  // namespace
}  // namespace warpglass::analysis
