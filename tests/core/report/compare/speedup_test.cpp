#include "core/report/compare/speedup.h"

#include <gmock/gmock.h>

#include "core/report/document/summary.h"
#include "core/report/document/terminal.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::report {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Speedups : public ::testing::Test {
 protected:
  Speedups() { later.counters[kDuration] = 160'000; }

  std::string summary() const {
    return document::terminal_text(
        document::comparison_summary(before, after, {compare_launches(before, after, {})}));
  }
  std::string json() const { return to_json(before, after, {compare_launches(before, after, {})}); }

  Report before = timed_report();
  Report after = timed_report();
  Kernel& later = after.kernels[0];
};

TEST_F(Speedups, ComeFirstInAComparison) {
  EXPECT_THAT(summary(), StartsWith("Right is 2.5× faster than Left: 400 µs → 160 µs, predicted."));
  EXPECT_THAT(json(), HasSubstr("\"speedup\":2.5"));
  std::swap(before, after);
  EXPECT_THAT(summary(), StartsWith("Right is 2.5× slower than Left"));
}

TEST_F(Speedups, ADifferenceWithinTheErrorsIsNone) {
  later.counters[kDuration] = 370'000;
  later.sampling = Sampling{.errors = {{kDuration, 30'000}}};
  EXPECT_THAT(summary(), StartsWith("Right is about as fast as Left: 400 µs → 370 µs ± 30 µs"));
  EXPECT_THAT(json(), HasSubstr("\"speedup\":1.0"));
}

TEST_F(Speedups, AMeasurementAgainstAPredictionIsTheModelsError) {
  after.origin = Origin::measured;
  later.counters[kDuration] = 500'000;
  EXPECT_THAT(summary(), StartsWith("Predicted 400 µs, measured 500 µs: the prediction is 20% shorter."));
  EXPECT_THAT(json(), Not(HasSubstr("speedup")));
}

TEST_F(Speedups, NeedEveryLaunchToHaveCompleted) {
  after.kernels.push_back(before.kernels[0]);
  EXPECT_EQ(total_duration(after).value_or(Reading{}).value, 560'000);
  after.kernels[0].status = Status::fault;
  EXPECT_FALSE(total_duration(after));
  EXPECT_THAT(summary(), Not(HasSubstr("faster")));
}

}  // namespace
}  // namespace warpglass::report
