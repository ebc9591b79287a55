#include <gmock/gmock.h>

#include "core/report/json.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Contains;
using ::testing::HasSubstr;

/// Each thread of the first `threads` reads `iterations` words, a block's width apart, round a table of
/// `words`.
Snippet sweeping(uint32_t blocks, uint32_t iterations, uint32_t words, double sample,
                 uint32_t threads = ~0U) {
  const std::string body =
      "setp.ge.u32 %p1, %id, " + std::to_string(threads) + R"(; @%p1 ret;
    mul.lo.u32 %r1, %first, )" +
      std::to_string(64 * iterations) + R"(; mov.u32 %r2, %tid.x; add.u32 %r1, %r1, %r2; mov.u32 %r3, 0;
    again: and.b32 %r4, %r1, )" +
      std::to_string(words - 1) + R"(; mad.wide.u32 %d1, %r4, 4, %in; ld.global.u32 %r5, [%d1];
    add.u32 %r6, %r6, %r5; add.u32 %r1, %r1, 64; add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, )" +
      std::to_string(iterations) + "; @%p2 bra again; cvt.u64.u32 %d2, %r6; st.global.u64 [%own], %d2;";
  return {.body = body,
          .blocks = blocks,
          .threads = 64,
          .in_bytes = uint64_t{4} * words,
          .settings = {{"sm_count", "4"}, {"l2.kib", "2048"}, {"l2.partitions", "1"}},
          .options = {.threads = 1, .sample = sample}};
}

void expect_agreement(const report::Kernel& sampled, const report::Kernel& exact) {
  for (const char* count : {kLoadRequests, kLoadSectors, kStoreSectors})
    EXPECT_NEAR(sampled.counters.at(count), exact.counters.at(count), 0.02 * exact.counters.at(count))
        << count;
  for (const char* rate : {kL1HitRate, kL2HitRate})
    EXPECT_NEAR(sampled.counters.at(rate), exact.counters.at(rate), 2) << rate;
  EXPECT_NEAR(sampled.counters.at(kDramRead), exact.counters.at(kDramRead),
              0.1 * exact.counters.at(kDramRead));
  const auto footprint = static_cast<double>(exact.footprint_bytes.value_or(0));
  EXPECT_NEAR(sampled.footprint_bytes.value_or(0), footprint, 0.1 * footprint);
}

TEST(Sampling, AgreesWithTheExactRunWhetherDataIsStreamedKeptOrEvicted) {
  // The grid reads 16 MiB in all: once, as 16 sweeps that fit in L2, and as 4 sweeps that do not.
  for (uint32_t words : {4U << 20, 256U << 10, 1U << 20}) {
    SCOPED_TRACE(words);
    const Result sampled = run(sweeping(4096, 16, words, 0.05));
    EXPECT_LT(sampled.kernel().sampled_fraction.value_or(1), 0.25);
    EXPECT_TRUE(sampled.kernel().sampling.value_or(report::Sampling{}).errors.contains(kDramRead));
    expect_agreement(sampled.kernel(), run(sweeping(4096, 16, words, 1)).kernel());
  }
}

TEST(Sampling, TakesWindowsInsideAWaveThatIsTooLongToRun) {
  const Result sampled = run(sweeping(128, 8192, 64 << 20, 0.35));
  EXPECT_THAT(sampled.kernel().sampling.value_or(report::Sampling{}).method, HasSubstr("2 windows"));
  expect_agreement(sampled.kernel(), run(sweeping(128, 8192, 64 << 20, 1)).kernel());
}

TEST(Sampling, CountsTheGridsEdgeByItsTrueWeight) {
  EXPECT_EQ(run(sweeping(4000, 4, 1 << 20, 0.05, 3999 * 64 + 1))[kLoadRequests], 4 * (2 * 3999 + 1));
}

TEST(Sampling, NeverCountsLessThanItsFirstWindowRan) {
  EXPECT_EQ(run(sweeping(40'000, 1, 1 << 20, 0.1, 40 * 64))[kLoadRequests], 80);
}

TEST(Sampling, FindsAFaultInTheLastBlock) {
  Snippet snippet = sweeping(4000, 4, 1 << 20, 0.05);
  snippet.out_words = 4000 * 64 - 1;
  const Result result = run(snippet);
  EXPECT_EQ(result.kernel().status, report::Status::fault);
  EXPECT_EQ(result.kernel().fault.value_or(report::Fault{}).block[0], 3999U);
}

TEST(Sampling, NeverSkipsBlocksWhoseResultsAreNeeded) {
  const Result result = run({.body = "cvt.u64.u32 %d1, %id; st.global.u64 [%own], %d1;",
                             .blocks = 200,
                             .options = {.threads = 1, .kept_buffers = {"out"}, .sample = 0.1}});
  EXPECT_EQ(result.kernel().sampled_fraction, 1);
  EXPECT_THAT(result.kernel().warnings, Contains(HasSubstr("not sampled")));
  EXPECT_EQ(result.out, table(200 * 32, [](uint32_t thread) { return thread; }));
}

TEST(Sampling, LeavesTheNextLaunchWhatFitsInL2) {
  Snippet snippet = sweeping(4096, 4, 256 << 10, 0.1);
  snippet.settings["l2.kib"] = "4096";
  snippet.launches = 2;
  const Result result = run(snippet);
  EXPECT_EQ(result[kDramRead], 0);
  EXPECT_THAT(result.kernel().warnings, Contains(HasSubstr("earlier launch was sampled")));
}

TEST(Sampling, MeetsWhatAnEarlierLaunchTouchedOnlyOnce) {
  // The second launch finds all of it in L2, in one partition or in two, and then only the table.
  for (const auto& [kib, partitions] : {std::pair{"4096", "1"}, {"8192", "2"}, {"2048", "1"}}) {
    SCOPED_TRACE(kib);
    Snippet snippet = sweeping(4096, 4, 256 << 10, 0.1);
    snippet.settings["l2.kib"] = kib;
    snippet.settings["l2.partitions"] = partitions;
    snippet.launches = 2;
    const Result sampled = run(snippet);
    snippet.options.sample = 1;
    expect_agreement(sampled.kernel(), run(snippet).kernel());
  }
}

TEST(Sampling, DoesNotScaleTheMissesOfATableThatHasLeftL2) {
  Snippet snippet = sweeping(4096, 16, 1 << 20, 0.05);
  snippet.launches = 2;
  const Result sampled = run(snippet);
  snippet.options.sample = 1;
  expect_agreement(sampled.kernel(), run(snippet).kernel());
}

TEST(Sampling, GivesOneReportOnAnyNumberOfThreads) {
  Snippet snippet = sweeping(2048, 16, 1 << 20, 0.1);
  const std::string alone = report::to_json(run(snippet).report);
  snippet.options.threads = 3;
  EXPECT_EQ(report::to_json(run(snippet).report), alone);
}

TEST(Sampling, EarlyEstimatesComeNearAndLeaveTheResultAlone) {
  Snippet snippet = sweeping(16384, 128, 4 << 20, 0.9);
  snippet.options.threads = 2;
  std::vector<report::Kernel> estimates;
  const Result plain = run(snippet);
  snippet.options.on_estimate = [&](const report::Kernel& estimate) { estimates.push_back(estimate); };
  EXPECT_EQ(report::to_json(run(snippet).report), report::to_json(plain.report));
  ASSERT_FALSE(estimates.empty());
  expect_agreement(estimates.front(), plain.kernel());
}

}  // namespace
}  // namespace warpglass::testing
