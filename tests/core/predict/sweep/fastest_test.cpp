#include "core/predict/sweep/fastest.h"

#include <gmock/gmock.h>

namespace warpglass::sweep {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

/// A sweep of `define.N` from 0, whose points take those microseconds in each of two launches.
Results timed_sweep(const std::vector<double>& microseconds) {
  Results results{.keys = {"define.N"}, .total_points = microseconds.size()};
  for (size_t i = 0; i < microseconds.size(); ++i) {
    const KernelResult launch{.counters = {{report::counter::kDuration, 1000 * microseconds[i]}}};
    results.points.push_back({i, {std::to_string(i)}, "completed", "", {launch, launch}});
  }
  return results;
}

TEST(Fastest, IsComparedWithTheFirstPointOrElseTheSlowest) {
  EXPECT_EQ(fastest_text(timed_sweep({30, 10, 50})),
            "define.N=1 is the fastest, at about 20 µs: 3× faster than define.N=0.");
  EXPECT_THAT(fastest_text(timed_sweep({10, 30, 50})), EndsWith("5× faster than define.N=2."));
}

TEST(Fastest, ADifferenceWithinTheSamplingErrorsIsATie) {
  Results results = timed_sweep({11, 10, 50});
  results.points[0].kernels[0].counters[kDurationError] = 2500;
  EXPECT_THAT(fastest_text(results), EndsWith("than define.N=2. 1 other point is about as fast."));
  results.points.pop_back();
  EXPECT_THAT(fastest_text(results), StartsWith("No point is clearly the fastest"));
}

TEST(Fastest, IgnoresAPointThatStoppedEarly) {
  Results results = timed_sweep({30, 1, 15});
  results.points[1].status = "fault";
  EXPECT_THAT(fastest_text(results), StartsWith("define.N=2 is the fastest"));
  results.points[2].status = "deadlock";
  EXPECT_EQ(fastest_text(results), "");
}

TEST(Fastest, WarnsIfAKeySetsTheSizeOfTheProblem) {
  Results results = timed_sweep({10, 20});
  results.keys = {"arg.n"};
  EXPECT_THAT(fastest_text(results), EndsWith("may not do the same work."));
}

}  // namespace
}  // namespace warpglass::sweep
