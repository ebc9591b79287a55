#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::ElementsAre;

TEST(Sharing, NamesWhoTouchedEachSectorLast) {
  const auto classes = [](uint32_t blocks, uint32_t threads, int passes, uint32_t launches) {
    Snippet snippet = sweep(10, 1, passes);
    std::tie(snippet.blocks, snippet.threads, snippet.launches) = std::tie(blocks, threads, launches);
    return classes_of(*run(snippet).kernel().sharing);
  };
  EXPECT_THAT(classes(1, 32, 3, 1), ElementsAre(40, 80, 0, 0, 0));
  EXPECT_THAT(classes(1, 128, 1, 1), ElementsAre(40, 0, 120, 0, 0));
  EXPECT_THAT(classes(500, 32, 1, 1), ElementsAre(40, 0, 0, 499 * 40, 0));
  EXPECT_THAT(classes(1, 32, 1, 2), ElementsAre(0, 0, 0, 0, 40));
}

TEST(Sharing, PairsBlocksWarpsAndLaunches) {
  Snippet shifted{.body = "mad.wide.u32 %d0, %id, 4, %in; ld.global.u32 %r1, [%d0+4];",
                  .blocks = 3,
                  .threads = 64,
                  .launches = 2};
  const report::Sharing sharing = *run(shifted).kernel().sharing;
  EXPECT_THAT(sharing.block_pairs,
              ElementsAre(report::SharedSectors{0, 1, 1}, report::SharedSectors{1, 2, 1}));
  EXPECT_THAT(sharing.warp_pairs, ElementsAre(report::SharedSectors{0, 1, 1}));
  ASSERT_EQ(sharing.launches.size(), 1U);
  EXPECT_EQ(sharing.launches[0].sectors, 25U);
}

}  // namespace
}  // namespace warpglass::testing
