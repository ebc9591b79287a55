#include <gtest/gtest.h>

#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

TEST(Census, CountsEachAlignmentOfARepeatedRequest) {
  // Blocks, rows and iterations all shift the bytes by parts of a sector, and some shift them down.
  for (const char* access :
       {"ld.global.u8 %r3, [%d1+900];", "cvt.u32.u64 %r4, %d2; st.shared.u8 [%r4+900], 0;"}) {
    Surveyed surveyed(
        {.body = std::string(R"(mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.y; mul.lo.u32 %r1, %r1, 7;
      mad.lo.u32 %r1, %first, 6, %r1; mad.lo.u32 %r1, %r2, -20, %r1; mov.u32 %r5, 0;
      top: mad.lo.u32 %r6, %r5, -3, %r1; cvt.s64.s32 %d2, %r6; add.u64 %d1, %out, %d2;)") +
                 access + "add.u32 %r5, %r5, 1; setp.lt.u32 %p1, %r5, 45; @%p1 bra top;",
         .blocks = 21,
         .threads = 40,
         .shared_bytes = 2048},
        {.grid_y = 11});
    EXPECT_EQ(surveyed.differences(), "");
    EXPECT_TRUE(surveyed.census.has_completed());
    EXPECT_LT(surveyed.traced_share(), 0.3);
  }
}

TEST(Census, HasRowsThatCoverTheGridInOrder) {
  const Surveyed surveyed(
      {.body =
           "mov.u32 %r1, %ctaid.z; min.u32 %r2, %first, 6; setp.eq.u32 %p1, %r1, 0; @%p1 mov.u32 %r2, 0;" +
           load_word("%r2"),
       .blocks = 10},
      {.grid_y = 3, .grid_z = 4});
  const sampling::Census& census = surveyed.census;
  const sampling::Census::Row* row = census.rows.data();
  for (uint64_t block = 0; block < 120; ++block) {
    row = census.row_of(block, row);
    ASSERT_TRUE(block >= row->first && block < row->end);
    EXPECT_EQ(census.row_of(block, &census.rows.back()), row);
    const sim::BlockClass& blocks = census.classes[row->traced].blocks;
    const Dim3 position = coordinates_of(block - blocks.first, surveyed.described.grid);
    EXPECT_TRUE(std::ranges::equal(position, blocks.size, std::less{})) << block;
  }
  EXPECT_EQ(census.rows.back().end, 120);
}

TEST(Census, CountsALaunchTooLargeToRun) {
  const Surveyed surveyed({.body = "mov.u32 %r1, 0; top: add.u32 %r2, %id, %r1;" + load_word("%r2") +
                                   "add.u32 %r1, %r1, 32; setp.lt.u32 %p1, %r1, 3200000; @%p1 bra top;",
                           .blocks = 4'000'000,
                           .threads = 256});
  EXPECT_EQ(surveyed.census.request_count, uint64_t{4'000'000} * 8 * 100'000);
  EXPECT_EQ(surveyed.census.footprint->size_between(0, 1U << 31).sectors, (1'024'000'000 + 3'199'968) / 8);
  EXPECT_LT(surveyed.tally().traced, 1000);
}

TEST(Census, ThinsItsSampleToLinesThatItHadAlready) {
  const events::Cache l2{.sets = 512, .ways = 16};
  EXPECT_EQ(sampling::thinned({1}, l2).value().period, 11);
  EXPECT_EQ(sampling::thinned({11}, l2).value().period, 33);
  EXPECT_FALSE(sampling::thinned({99}, l2));
}

}  // namespace
}  // namespace warpglass::testing
