#include "tests/core/predict/explore/replayed.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

TEST(TimeRanges, AddUpToTheLaunch) {
  for (const char* name : {"matmul_tiled", "histogram", "reduction"}) {
    const Replayed launch = Replayed::example(name);
    const uint64_t end = launch.kernel().model_cycles.value();
    report::Counters sums;
    uint64_t cold = 0;
    for (const report::Cycles range :
         {report::Cycles{0, end / 3}, {end / 3, end / 3 + 7}, {end / 3 + 7, end + 1}}) {
      const auto part = launch.ask({.time = range}).in_range;
      for (const auto& [counter, value] : part->counters) sums[counter] += value;
      cold += part->reuse.value().l1.cold;
    }
    for (const char* counter : {kLoadRequests, kGlobalSectors, kLoadHits, kL2Reads, kL2Writes, kL2Reductions,
                                kDramRead, kWavefronts})
      EXPECT_EQ(sums.at(counter), launch.kernel().counters.at(counter)) << name << ' ' << counter;
    EXPECT_EQ(cold, launch.kernel().reuse.value().l1.cold) << name;
  }
}

TEST(TimeRanges, KeepEveryLineAndBufferInItsPlaceAndClaimNoDuration) {
  const Replayed product = Replayed::example("matmul");
  const report::Kernel& whole = product.kernel();
  const auto start = product.ask({.time = report::Cycles{0, whole.model_cycles.value() / 4}}).in_range;
  ASSERT_EQ(start->lines.size(), whole.lines.size());
  EXPECT_EQ(start->lines.back().text, whole.lines.back().text);
  EXPECT_EQ(start->lines.back().counters.at(kStoreRequests), 0);
  EXPECT_EQ(start->buffers.at(2).counters.at(kStoreSectors), 0);
  EXPECT_GT(start->buffers.at(0).counters.at(kLoadSectors), 0);
  EXPECT_FALSE(start->counters.contains(kDuration));
}

TEST(TimeRanges, OfASampledLaunchSayWhyTheyAreAbsent) {
  const report::Detail detail = Replayed::example("matmul", {.sample = 0.1}, {{"sm_count", "1"}})
                                    .ask({.time = report::Cycles{0, 1000}});
  EXPECT_EQ(detail.in_range, nullptr);
  EXPECT_THAT(detail.absence, ::testing::HasSubstr("sampled"));
}

}  // namespace
}  // namespace warpglass::testing
