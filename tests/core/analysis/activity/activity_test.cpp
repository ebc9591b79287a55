#include <set>

#include "core/report/activity_tracks.h"
#include "core/report/json.h"
#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

double sum_of_track(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Snippet streaming(uint32_t blocks, uint32_t threads) {
  return {.body =
              "mad.wide.u32 %d0, %id, 4, %in; ld.global.u32 %r1, [%d0]; bar.sync 0; ld.global.u32 %r2, [%d0];"
              "add.u32 %r1, %r1, %r2; st.global.u32 [%own], %r1;",
          .blocks = blocks,
          .threads = threads,
          .in_bytes = uint64_t{4} * blocks * threads,
          .settings = {{"sm_count", "4"}, {"blocks_per_sm", "2"}, {"l2.kib", "256"}, {"l2.partitions", "1"}},
          .options = {.threads = 1, .sample = 1}};
}

void expect_tracks_to_add_up(const report::Kernel& kernel) {
  ASSERT_TRUE(kernel.activity);
  const report::Activity& activity = *kernel.activity;
  const auto sum = [&](const char* name) { return sum_of_track(report::track_of(activity, name)); };
  EXPECT_NEAR(sum(kDramRead), kernel.counters.at(kDramRead), 1);
  EXPECT_NEAR(sum(kDramWritten), kernel.counters.at(kDramWritten), 1);
  EXPECT_NEAR(100 * sum(kL1SectorHits) / sum(kL1Sectors), kernel.counters.at(kL1HitRate), 0.01);
  EXPECT_NEAR(100 * sum(kL2SectorHits) / sum(kL2Sectors), kernel.counters.at(kL2HitRate), 0.01);
  for (const auto& [reason, cycles] : *kernel.stalls)
    EXPECT_NEAR(sum_of_track(activity.stalls.at(reason)), static_cast<double>(cycles), 1) << reason;
  const auto width = static_cast<double>(activity.column_width);
  for (const char* name : {kDramThroughput, kL2Throughput}) {
    const std::span<const double> pct = report::track_of(activity, name);
    const double beyond = width * static_cast<double>(pct.size()) - static_cast<double>(*kernel.model_cycles);
    EXPECT_NEAR((sum(name) * width - pct.back() * beyond) / kernel.counters.at(kElapsedCycles),
                kernel.counters.at(name), 0.05)
        << name;
    EXPECT_LE(std::ranges::max(pct), 100) << name;
  }
}

TEST(Activity, EveryBlockRunsOnceAndNoSmHoldsTooMany) {
  const report::Kernel kernel = run(streaming(21, 256)).kernel();
  expect_tracks_to_add_up(kernel);
  std::set<uint64_t> seen;
  for (const report::BlockSpan& span : kernel.activity->blocks) {
    seen.insert(span[0]);
    EXPECT_LT(span[2], span[3]);
    EXPECT_LE(span[3], kernel.model_cycles);
    const auto is_beside = [&](const report::BlockSpan& other) {
      return other[1] == span[1] && other[2] <= span[2] && span[2] < other[3];
    };
    EXPECT_LE(std::ranges::count_if(kernel.activity->blocks, is_beside), 2);
  }
  EXPECT_EQ(seen.size(), 21);
  EXPECT_EQ(kernel.activity->blocks.size(), 21);
}

TEST(Activity, MissesComeFirstAndThenHits) {
  const report::Activity activity = *run(sweep(16, 1, 20)).kernel().activity;
  const std::span<const double> hits = report::track_of(activity, kL1SectorHits);
  const std::span<const double> sectors = report::track_of(activity, kL1Sectors);
  const std::span<const double> read = report::track_of(activity, kDramRead);
  const size_t late = sectors.size() - 3;
  EXPECT_GT(sectors[0], 0);
  EXPECT_EQ(hits[0], 0);
  EXPECT_GT(read[0], 0);
  EXPECT_GT(hits[late], 0);
  EXPECT_EQ(hits[late], sectors[late]);
  EXPECT_EQ(read[late], 0);
}

TEST(Activity, ALargeGridKeepsOnlyTheMeanResidentsWhateverTheThreads) {
  Snippet snippet = streaming(report::kMaxListedBlocks + 1, 32);
  snippet.settings["sm_count"] = "40";
  const Result one = run(snippet);
  const report::Activity& activity = *one.kernel().activity;
  expect_tracks_to_add_up(one.kernel());
  EXPECT_TRUE(activity.blocks.empty());
  ASSERT_EQ(activity.resident.size(), 40);
  EXPECT_LE(report::columns_of(activity), report::kMaxActivityColumns);
  EXPECT_THAT(activity.resident[7][50], ::testing::AllOf(::testing::Gt(1), ::testing::Le(2)));
  snippet.options.threads = 3;
  EXPECT_EQ(report::to_json(run(snippet).report), report::to_json(one.report));
}

TEST(Activity, ASampledLaunchHasEveryBlockAndAddsUp) {
  Snippet snippet = sweep(4096, 1, 1);
  snippet.blocks = 600;
  snippet.settings = {{"sm_count", "4"}, {"blocks_per_sm", "4"}};
  snippet.options = {.threads = 1, .sample = 0.1};
  const report::Kernel kernel = run(snippet).kernel();
  ASSERT_TRUE(kernel.sampling);
  expect_tracks_to_add_up(kernel);
  ASSERT_EQ(kernel.activity->blocks.size(), 600);
  const auto cycles = static_cast<double>(*kernel.model_cycles);
  EXPECT_NEAR(static_cast<double>(kernel.activity->blocks.back()[3]), cycles, 0.02 * cycles);
}

TEST(Activity, ABlockThatHangsLastsToTheEnd) {
  const report::Kernel kernel =
      run({.body = "SPIN: ld.volatile.global.u32 %r1, [%in]; setp.eq.u32 %p0, %r1, 0; @%p0 bra SPIN;"})
          .kernel();
  ASSERT_NE(kernel.status, report::Status::completed);
  ASSERT_EQ(kernel.activity->blocks.size(), 1);
  EXPECT_EQ(kernel.activity->blocks[0][3], kernel.model_cycles);
}

}  // namespace
}  // namespace warpglass::testing
