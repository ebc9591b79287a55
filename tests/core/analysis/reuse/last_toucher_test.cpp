#include "tests/core/analysis/reuse/history_fixture.h"

namespace warpglass::analysis {
namespace {

TEST(LastToucher, MatchesAPlainMapAsThousandsOfBlocksComeAndGo) {
  std::mt19937 random(5);
  SmHistory sm(2, 3);
  std::array<uint64_t, 2> blocks{0, 1};
  std::map<std::pair<events::LineId, uint32_t>, std::pair<uint64_t, uint32_t>> last;
  for (uint64_t step = 0, next_block = 2; step < 100'000; ++step) {
    if (random() % 20 == 0) blocks[random() % 50 == 0 ? 0 : 1] = next_block++;
    sm.set_resident_blocks(blocks);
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

}  // namespace
}  // namespace warpglass::analysis
