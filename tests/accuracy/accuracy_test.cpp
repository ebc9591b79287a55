#include <gmock/gmock.h>

#include <cstdlib>

#include "core/base/errors.h"
#include "tests/accuracy/scoring.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

class Accuracy : public ::testing::TestWithParam<const char*> {
 protected:
  Accuracy() { setenv("XDG_CACHE_HOME", cache_.path().c_str(), 1); }

  void SetUp() override {
    try {
      score(read_profiles("h100_probes.json").front());
    } catch (const MissingToolError& missing) {
      GTEST_SKIP() << missing.what();
    }
  }

 private:
  ScratchFolder cache_;
};

TEST_P(Accuracy, NoSmallLaunchIsFurtherFromItsMeasurementThanItsBaseline) {
  constexpr double kTolerance = 0.5;  // another nvcc orders a few instructions differently
  constexpr double kTimeTolerance = 5;
  const Baseline baseline = read_baseline();
  size_t scored = 0;
  for (const Profiled& profiled : read_profiles(GetParam())) {
    if (!is_small(profiled)) continue;
    const std::string key = GetParam() + ("/" + profiled.id);
    SCOPED_TRACE(key + "; if the change is meant, run ./dev accuracy --update-baseline");
    ASSERT_TRUE(baseline.contains(key));
    const Score result = score(profiled);
    EXPECT_THAT(result.miscounted, ::testing::IsEmpty());
    for (const auto& [metric, error] : errors_of(result))
      EXPECT_LE(error,
                baseline.at(key).at(metric) + (metric == "duration_percent" ? kTimeTolerance : kTolerance))
          << metric;
    ++scored;
  }
  EXPECT_GE(scored, 10U);
}

INSTANTIATE_TEST_SUITE_P(Tables, Accuracy, ::testing::ValuesIn(kTables));

}  // namespace
}  // namespace warpglass::testing
