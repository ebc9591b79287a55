#include <gmock/gmock.h>

#include <cstdlib>

#include "core/base/errors.h"
#include "tests/accuracy/scoring.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

class Accuracy : public ::testing::Test {
 protected:
  Accuracy() { setenv("XDG_CACHE_HOME", cache_.path().c_str(), 1); }

  void SetUp() override {
    try {
      score(read_profiles("h100_probes.json").front());
    } catch (const MissingToolError& missing) {
      GTEST_SKIP() << missing.what();
    }
  }

  /// Scores the launches that `is_wanted`, and expects all of their counts to be right.
  static Errors errors_in(const std::string& table, const auto& is_wanted) {
    std::vector<Score> scores;
    for (const Profiled& profiled : read_profiles(table)) {
      if (!is_wanted(profiled)) continue;
      EXPECT_THAT(scores.emplace_back(score(profiled)).miscounted, ::testing::IsEmpty()) << profiled.id;
    }
    EXPECT_GE(scores.size(), 10U);
    return errors_of(scores);
  }

 private:
  ScratchFolder cache_;
};

TEST_F(Accuracy, TheSmallerPublishedLaunchesStayNearTheirMeasurements) {
  const Errors errors = errors_in("published.json", [](const Profiled& profiled) {
    const auto sectors = profiled.counters.find(report::counter::kLoadSectors);
    return sectors != profiled.counters.end() && sectors->second < 2.1e6 &&
           profiled.counters.at(report::counter::kStoreSectors) < 2.1e6;
  });
  EXPECT_LE(errors.l1_points, 6);
  EXPECT_LE(errors.l2_points, 6);
  EXPECT_LE(errors.dram_percent, 10);
}

TEST_F(Accuracy, SharedLoadsMergeAndTakeTheWavefrontsThatAnH100Counted) {
  errors_in("h100_probes.json",
            [](const Profiled& profiled) { return profiled.counters.at(report::counter::kWavefronts) != 0; });
}

TEST_F(Accuracy, OneWarpFindsTheL1ThatAnH100Has) {
  const Errors errors = errors_in("h100_probes.json", [](const Profiled& profiled) {
    return profiled.file.launches[0].grid[0] == 1 && profiled.counters.at(report::counter::kWavefronts) == 0;
  });
  EXPECT_LE(errors.l1_points, 6);
}

}  // namespace
}  // namespace warpglass::testing
