#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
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

TEST(Overlap, MatchesPlainSetsOnRandomFootprints) {
  constexpr uint64_t kMembers = 20;
  std::mt19937 random(6);
  std::vector<uint64_t> members(kMembers);
  std::iota(members.begin(), members.end(), 0);
  Overlap overlap(members);
  std::array<std::map<events::LineId, uint32_t>, kMembers> touched;
  for (int step = 0; step < 60'000; ++step) {
    const uint64_t member = random() % kMembers;
    // Low lines are shared by many members, and high ones by few.
    const events::LineId line = random() % (1U << random() % 16);
    const auto sectors = static_cast<events::SectorMask>(random() % 16);
    overlap.footprint_of(member)->add(line, sectors);
    touched[member][line] |= sectors;
  }
  std::vector<report::SharedSectors> expected;
  for (uint64_t a = 0; a < kMembers; ++a) {
    for (uint64_t b = a + 1; b < kMembers; ++b) {
      uint64_t shared = 0;
      for (const auto& [line, sectors] : touched[a]) shared += std::popcount(sectors & touched[b][line]);
      expected.push_back({a, b, shared});
    }
  }
  EXPECT_EQ(overlap.pairs(), expected);
}

TEST(Overlap, ALargeGridIsCoveredByItsCorner) {
  const auto blocks = corner_blocks({1000, 1000, 1});
  ASSERT_EQ(blocks.size(), 256U);
  EXPECT_EQ(blocks[16], 1000U);
  EXPECT_EQ(corner_blocks({3, 2, 2}).size(), 12U);
}

}  // namespace
}  // namespace warpglass::analysis
