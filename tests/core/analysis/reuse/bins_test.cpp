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

TEST(Bins, TileTheDistancesAndSplitAtPowersOfTwo) {
  CacheSums sums;
  for (uint32_t distance = 0; distance < 5000; ++distance) ++sums.count_at(Toucher::same_warp, distance);
  uint64_t next = 0;
  for (const report::Bin& bin : sums.histogram({.horizon = 4096, .farthest = 4999}).bins) {
    EXPECT_EQ(bin.from, next);
    EXPECT_EQ(bin.count, bin.to - bin.from + 1);
    EXPECT_EQ(std::bit_width(bin.from), std::bit_width(bin.to));
    next = bin.to + 1;
  }
  EXPECT_EQ(next, 5000U);
}

TEST(Bins, ALongDistanceIsNeverRoundedIntoTheNext) {
  for (uint32_t bin = 1; bin < kBins; ++bin) {
    EXPECT_EQ(bin_of(start_of_bin(bin)), bin);
    EXPECT_EQ(bin_of(start_of_bin(bin) - 1), bin - 1);
  }
}

}  // namespace
}  // namespace warpglass::analysis
