#include <gtest/gtest.h>

#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

using CensusStatus = sim::Outcome::Status;

TEST(CensusTaker, FindsABandOfWorkingBlocks) {
  const Snippet band{
      .body = "sub.u32 %r1, %first, 700; setp.ge.u32 %p1, %r1, 50; @%p1 ret;" + load_word("%id"),
      .blocks = 2000};
  Surveyed surveyed(band);
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_EQ(surveyed.census.classes.size(), 3);
  EXPECT_LT(surveyed.traced_share(), 0.002);
}

TEST(CensusTaker, CutsAGridIntoBoxesAtItsEdges) {
  Surveyed surveyed({.body = "mov.u32 %r1, %ctaid.y; mov.u32 %r2, %ctaid.z; setp.ge.u32 %p1, %id, 300;"
                             "setp.eq.or.u32 %p1, %r1, 6, %p1; @%p1 ret; mad.lo.u32 %r1, %r2, 7, %r1;"
                             "mad.lo.u32 %r1, %r1, 301, %id;" +
                             load_word("%r1"),
                     .blocks = 10},
                    {.grid_y = 7, .grid_z = 5});
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_EQ(surveyed.census.classes.size(), 4);
}

TEST(CensusTaker, SharesABoundAmongAxes) {
  Surveyed surveyed(
      {.body = "mov.u32 %r1, %ctaid.y; setp.gt.u32 %p1, %first, %r1; @%p1 ret;" + load_word("%id"),
       .blocks = 30},
      {.grid_y = 30});
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_LE(surveyed.census.classes.size(), 90);
}

TEST(CensusTaker, RunsABlockAgainIfItsRequestsAreTooManyToHold) {
  Surveyed surveyed({.body = "mov.u32 %r1, 0; top: mad.lo.u32 %r2, %r1, %r1, %id;" + load_word("%r2") +
                             "add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 17000; @%p1 bra top;",
                     .blocks = 3,
                     .threads = 1});
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_EQ(3 * surveyed.tally().traced, 2 * surveyed.tally().steps);
}

TEST(CensusTaker, FindsTheSameClassesOnAnyNumberOfThreads) {
  const Snippet uneven{.body = "rem.u32 %r3, %first, 7; mov.u32 %r1, 0; top: mad.lo.u32 %r2, %r1, %r3, %id;" +
                               load_word("%r2") +
                               "add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, %first; @%p1 bra top;",
                       .blocks = 3000,
                       .threads = 128};
  const Surveyed one(uneven);
  const Surveyed three(uneven, {.threads = 3});
  EXPECT_EQ(text_of(one.census.requests), text_of(three.census.requests));
  EXPECT_EQ(one.tally().steps, three.tally().steps);
  EXPECT_EQ(one.tally().traced, three.tally().traced);
  EXPECT_TRUE(one.census.footprint->contains(*three.census.footprint));
  EXPECT_TRUE(three.census.footprint->contains(*one.census.footprint));
  EXPECT_TRUE(std::ranges::equal(one.census.rows, three.census.rows, [](const auto& a, const auto& b) {
    return a.first == b.first && a.traced == b.traced;
  }));
}

TEST(CensusTaker, FindsTheLowestBlockThatFaults) {
  const auto failed_block = [](const Snippet& snippet) {
    Surveyed surveyed(snippet, {.grid_y = 3});
    EXPECT_EQ(surveyed.differences(), "");
    EXPECT_EQ(surveyed.census.result.outcome.status, CensusStatus::fault);
    return surveyed.census.result.failed_block;
  };
  EXPECT_EQ(failed_block({.body = load_word("%id"), .blocks = 500, .out_words = 5000}), 312);
  EXPECT_EQ(
      failed_block({.body = "mov.u32 %r1, %ctaid.y; mad.lo.u32 %r1, %r1, 40, %first;" + load_word("%r1"),
                    .blocks = 50,
                    .out_words = 40}),
      90);
  EXPECT_EQ(
      failed_block({.body = "mad.wide.u32 %d1, %first, 2, %out; ld.global.u32 %r1, [%d1];", .blocks = 9}), 1);
}

TEST(CensusTaker, FindsTheLowestBlockThatHangs) {
  Surveyed surveyed({.body = "sub.u32 %r2, 40, %first; max.s32 %r2, %r2, 0; mov.u32 %r1, 0;"
                             "top: add.u32 %r1, %r1, %r2; setp.lt.u32 %p1, %r1, 500; @%p1 bra top;",
                     .blocks = 50});
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_EQ(surveyed.census.result.outcome.status, CensusStatus::hung);
  EXPECT_EQ(surveyed.census.result.failed_block, 40);
}

TEST(CensusTaker, ProvesThatACounterWhichWrapsRoundNeverEndsItsLoop) {
  for (const uint32_t threads : {1U, 32U, 256U}) {
    const Surveyed surveyed({.body = "shl.b32 %r1, %id, 1; top: add.u32 %r1, %r1, 2; and.b32 %r2, %r1, -2;" +
                                     load_word("%r2") + "setp.ne.u32 %p1, %r1, 1001; @%p1 bra top;",
                             .blocks = 1000,
                             .threads = threads});
    EXPECT_EQ(surveyed.census.result.outcome.status, CensusStatus::hung);
    EXPECT_LT(surveyed.tally().traced, 1'000'000);
  }
}

TEST(CensusTaker, GivesAHangTheCauseThatTheExactRunDoes) {
  const auto cause = [](const std::string& step, double sample) {
    const Result result = run({.body = step + "mov.u32 %r1, %tid.x; top:" + load_word("%r1") +
                                       "add.u32 %r1, %r1, %r2; setp.lt.u32 %p1, %r1, 4096; @%p1 bra top;",
                               .blocks = 3000,
                               .in = table(3000, [](uint32_t block) { return block == 2500 ? 0 : 32; }),
                               .settings = {{"sm_count", "2"}, {"blocks_per_sm", "2"}},
                               .options = {.threads = 1, .sample = sample}});
    EXPECT_EQ(result.kernel().sampling.has_value(), sample < 1);
    return result.kernel().hang.value().cause;
  };
  const std::string computed = "setp.eq.u32 %p2, %first, 2500; selp.b32 %r2, 0, 32, %p2;";
  const std::string loaded = "mad.wide.u32 %d1, %first, 8, %in; ld.global.u32 %r2, [%d1];";
  EXPECT_EQ(cause(computed, 0.01), report::HangCause::endless_loop);
  for (const std::string& step : {computed, loaded}) EXPECT_EQ(cause(step, 0.01), cause(step, 1));
}

}  // namespace
}  // namespace warpglass::testing
