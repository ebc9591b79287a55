#include "core/predict/sampling/block_touches.h"

#include <gtest/gtest.h>

#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

/// Each iteration loads with this distance between lanes, stores downwards with gaps, and uses the stack.
Snippet touching(uint32_t blocks, uint32_t lane_stride, const std::string& opening = "") {
  return {.body = ".local .align 4 .b8 stack[64]; mov.u32 %r1, 0; mov.u32 %r4, %ctaid.y;" + opening +
                  "top: mul.lo.u32 %r2, %id, " + std::to_string(lane_stride) +
                  "; mad.lo.u32 %r2, %r1, 1001, %r2; mad.lo.u32 %r2, %r4, 77, %r2;" + load_word("%r2") +
                  R"(mad.lo.u32 %r3, %r1, 333, %id; mad.wide.s32 %d1, %r3, -12, %out;
                  st.global.u32 [%d1+4000000], 0; st.local.u32 [stack+20], 0;
                  add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 30; @%p1 bra top;)",
          .blocks = blocks,
          .threads = 48};
}

void expect_touches_of_each_block(Surveyed& surveyed, analysis::LineSample sample) {
  const sampling::Census& census = surveyed.census;
  const sampling::BlockTouches finder(surveyed.subject, census, sample);
  Executed executed = surveyed.execute();
  for (uint64_t block = 0; block < executed.blocks.size(); ++block) {
    std::vector<sampling::LineTouch> touches;
    finder.add(block, *census.row_of(block, census.rows.data()), touches);
    Touched found;
    for (const sampling::LineTouch& touch : touches) {
      found[touch.line] |= touch.sectors;
      ASSERT_TRUE(touch.phase >= 0 && touch.phase <= 1) << touch.phase;
    }
    std::erase_if(executed.blocks[block], [&](const auto& line) { return !sample.has(line.first); });
    ASSERT_EQ(found, executed.blocks[block]) << "block " << block << ", one line in " << sample.period;
  }
}

void expect_touches_in_each_sample(const Snippet& snippet, uint32_t rows, size_t classes) {
  for (const uint32_t l2_kib : {256U, 2048U}) {
    Surveyed surveyed(snippet, {.grid_y = rows, .l2_kib = l2_kib});
    const uint32_t period = surveyed.census.sample.period;
    EXPECT_EQ(period, l2_kib == 256 ? 1 : 11);
    EXPECT_EQ(surveyed.census.classes.size(), classes);
    EXPECT_EQ(surveyed.census.classes[0].streams.empty(), classes > 1);
    expect_touches_of_each_block(surveyed, {period});
    expect_touches_of_each_block(surveyed, {3 * period});
  }
}

TEST(BlockTouches, ComeStraightFromTheStreamsOfASmallClass) {
  for (const uint32_t lane_stride : {1U, 5U, 40U})
    expect_touches_in_each_sample(touching(3, lane_stride), 2, 1);
}

TEST(BlockTouches, ComeFromAnIndexInALargeClass) {
  for (const uint32_t lane_stride : {1U, 8U, 9U})
    expect_touches_in_each_sample(touching(9, lane_stride), 3, 1);
}

TEST(BlockTouches, AreKeptWhereNothingRepeats) {
  const std::string opening = "mul.lo.u32 %r4, %first, %first; mov.u32 %r1, 28;";
  expect_touches_in_each_sample(touching(7, 3, opening), 1, 7);
}

}  // namespace
}  // namespace warpglass::testing
