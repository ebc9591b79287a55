#include "core/predict/explore/culprits.h"

#include <gmock/gmock.h>

#include "core/predict/explore/replay.h"
#include "core/report/replay/culprits.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using report::CacheLevel;

/// Ten times over, one warp reads the second sector of a line of `in`, and then one of `out`. Both caches
/// have one line, so the two evict each other.
Snippet taking_turns() {
  return {.body = R"(mov.u32 %r1, 0;
    TURN: ld.global.u32 %r2, [%in+288];
    ld.global.u32 %r3, [%out+128];
    add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 10; @%p0 bra TURN;)",
          .out_words = 64,
          .settings = {{"l1.sets", "1"}, {"l1.ways", "1"}, {"l2.sets", "1"}, {"l2.ways", "1"}}};
}

report::Culprits culprits_of(const Snippet& snippet, const report::Query& query) {
  const Job job = job_of(snippet);
  const report::Kernel kernel = run(snippet).kernel();
  report::Detail detail;
  with_launch_ready(job, snippet.options, snippet.launches - 1, false, {}, [&](const ReadyLaunch& ready) {
    const events::LaunchInfo launch = ready.gpu.describe(ready.program, ready.launch);
    const auto recorder = explore::new_culprit_recorder({launch, kernel, query});
    recorder->finish(detail, explore::replay(ready, launch, std::array{recorder.get()}));
  });
  return *detail.culprits;
}

TEST(Culprits, ASetNamesTheLinesThatEvictEachOther) {
  for (const CacheLevel level : {CacheLevel::l1, CacheLevel::l2}) {
    const report::Culprits found = culprits_of(taking_turns(), {.sets = report::ChosenSets{level, 0}});
    EXPECT_EQ(found.accesses, 20);
    EXPECT_EQ(found.refetches, 18);
    ASSERT_EQ(found.conflicts.size(), 2);
    EXPECT_EQ(found.conflicts[0].evictor + " " + found.conflicts[0].victim, "in out");
    EXPECT_EQ(found.conflicts[0].victim_source.line, found.conflicts[0].evictor_source.line + 1);
    const report::SetResident& first = found.residents.at(0);
    EXPECT_EQ(std::tie(first.bytes.buffer, first.bytes.from, first.bytes.to), std::tuple("in", 288, 320));
    EXPECT_EQ(std::tie(first.accesses, first.misses, first.refetches), std::tuple(10, 10, 9));
    EXPECT_EQ(first.evictor.value_or(report::ByteRange{}).buffer, "out");
    ASSERT_EQ(found.marks.size(), 2);
    EXPECT_THAT(found.marks[0].sectors, ::testing::ElementsAre(9));
    EXPECT_THAT(found.marks[1].sectors, ::testing::ElementsAre(4));
  }
}

TEST(Culprits, ABinPairsEachTouchWithTheLastOne) {
  Snippet snippet{.body =
                      "ld.global.u32 %r2, [%in];\nld.global.u32 %r3, [%out];\nld.global.u32 %r4, [%in+64];"};
  const report::Culprits found = culprits_of(snippet, {.bin = report::ChosenBin{CacheLevel::l1, 1}});
  ASSERT_EQ(found.pairs.size(), 1);
  const report::ReusePair& pair = found.pairs[0];
  EXPECT_EQ(pair.last.value_or(report::LineOfSource{}).line + 2, pair.next.line);
  EXPECT_EQ(std::tie(pair.bytes.buffer, pair.bytes.from, pair.bytes.to), std::tuple("in", 64, 96));
  EXPECT_THAT(found.marks.at(0).sectors, ::testing::ElementsAre(2));

  EXPECT_EQ(culprits_of(snippet, {.bin = report::ChosenBin{CacheLevel::l1}}).accesses, 2);
  snippet.launches = 2;
  const report::Culprits second = culprits_of(snippet, {.bin = report::ChosenBin{CacheLevel::l2, 0}});
  EXPECT_TRUE(second.pairs.at(0).is_after_earlier_launch);
}

TEST(Culprits, TwoTimeRangesAddUpToTheWhole) {
  const uint64_t cycles = run(taking_turns()).kernel().model_cycles.value_or(0);
  for (const CacheLevel level : {CacheLevel::l1, CacheLevel::l2}) {
    const auto within = [&](uint64_t from, uint64_t to) {
      return culprits_of(taking_turns(),
                         {.time = report::Cycles{from, to}, .sets = report::ChosenSets{level, 0}});
    };
    const report::Culprits early = within(0, cycles / 2);
    const report::Culprits late = within(cycles / 2, cycles + 1);
    EXPECT_GT(std::min(early.refetches, late.refetches), 0);
    EXPECT_EQ(early.accesses + late.accesses, 20);
    EXPECT_EQ(early.refetches + late.refetches, 18);
  }
}

}  // namespace
}  // namespace warpglass::testing
