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

/// Lines in order of their last touch: a distance is how deep the line lies.
class NaiveStack {
 public:
  std::optional<uint32_t> touch(events::LineId line) {
    const auto found = std::find(lines_.rbegin(), lines_.rend(), line);
    if (found == lines_.rend()) {
      lines_.push_back(line);
      return std::nullopt;
    }
    std::rotate(std::prev(found.base()), found.base(), lines_.end());
    return found - lines_.rbegin();
  }

 private:
  std::vector<events::LineId> lines_;
};

std::optional<uint32_t> distance_of(const Touch& touch) {
  return touch.line == Toucher::nobody ? std::nullopt : std::optional(touch.distance);
}

Touch touch_in(SmHistory& sm, const events::LineAccess& access, uint32_t slot, uint32_t warp) {
  return sm.touch(access, sm.name_of(slot, warp)).in_full(access.sectors);
}

events::LineId draw_line(std::mt19937& random) { return random() % (1U << random() % 12) * 37; }

TEST(ReuseDistance, BothHistoriesMatchANaiveStackOnRandomTraces) {
  std::mt19937 random(4);
  SmHistory sm(1, 1);
  DeviceHistory device;
  device.begin_launch();
  NaiveStack naive;
  for (int step = 0; step < 400'000; ++step) {
    const events::LineAccess access{.line = draw_line(random), .sectors = 1};
    const auto expected = naive.touch(access.line);
    ASSERT_EQ(distance_of(touch_in(sm, access, 0, 0)), expected) << step;
    ASSERT_EQ(distance_of(device.touch({{}, access})), expected) << step;
  }
}

TEST(ReuseDistance, AnSmKnowsLinesPastItsHorizonAsFarButNotCold) {
  constexpr uint32_t kLines = 300'000;
  SmHistory sm(1, 1);
  for (uint32_t line = 0; line < kLines; ++line) {
    sm.seat(std::array<uint64_t, 1>{line / 1000});
    ASSERT_EQ(touch_in(sm, {.line = line, .sectors = 1}, 0, 0).line, Toucher::nobody);
  }
  EXPECT_EQ(touch_in(sm, {.line = kLines - SmHistory::kHorizon, .sectors = 1}, 0, 0).distance,
            SmHistory::kHorizon - 1);
  const Touch far = touch_in(sm, {.line = 7, .sectors = 3}, 0, 0);
  EXPECT_GE(far.distance, SmHistory::kHorizon);
  EXPECT_EQ(far.sectors_of(Toucher::other_block), 1);
  EXPECT_EQ(far.sectors_of(Toucher::nobody), 2);
  EXPECT_EQ(sm.distinct_lines(), kLines);
}

TEST(LastToucher, MatchesAPlainMapAsThousandsOfBlocksComeAndGo) {
  std::mt19937 random(5);
  SmHistory sm(2, 3);
  std::array<uint64_t, 2> blocks{0, 1};
  std::map<std::pair<events::LineId, uint32_t>, std::pair<uint64_t, uint32_t>> last;
  for (uint64_t step = 0, next_block = 2; step < 100'000; ++step) {
    if (random() % 20 == 0) blocks[random() % 50 == 0 ? 0 : 1] = next_block++;
    sm.seat(blocks);
    const uint32_t slot = random() % 2;
    const std::pair<uint64_t, uint32_t> own{blocks[slot], random() % 3};
    const events::LineAccess access{.line = draw_line(random),
                                    .sectors = static_cast<uint8_t>(1 + random() % 15)};
    Touch expected;
    events::for_each_bit(access.sectors, [&](uint32_t sector) {
      const auto [entry, is_new] = last.try_emplace({access.line, sector}, own);
      const auto before = std::exchange(entry->second, own);
      expected.add_sectors(is_new                      ? Toucher::nobody
                           : before == own             ? Toucher::same_warp
                           : before.first == own.first ? Toucher::same_block
                                                       : Toucher::other_block,
                           1U << sector);
    });
    ASSERT_EQ(touch_in(sm, access, slot, own.second).sectors, expected.sectors) << step;
  }
}

TEST(Bins, TileTheDistancesAndSplitAtPowersOfTwo) {
  CacheSums sums;
  for (uint32_t distance = 0; distance < 5000; ++distance) sums.add_distance(Toucher::same_warp, distance);
  uint64_t next = 0;
  for (const report::Bin& bin : sums.histogram({.horizon = 4096, .farthest = 4999}).bins) {
    EXPECT_EQ(bin.from, next);
    EXPECT_EQ(bin.count, bin.to - bin.from + 1);
    EXPECT_EQ(std::bit_width(bin.from), std::bit_width(bin.to));
    next = bin.to + 1;
  }
  EXPECT_EQ(next, 5000U);
}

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
