#include "core/analysis/findings/saving.h"

#include <gmock/gmock.h>

namespace warpglass::analysis {
namespace {

/// 100 µs beyond the launch overhead, on one line that reads 1,000 bytes of DRAM.
class Saving : public ::testing::Test {
 protected:
  double saved(const report::Busy& busy, Relief relief, double active_sms_pct = 100) {
    using namespace report::counter;
    kernel.counters = {{kDuration, 102'000}};
    kernel.timing = report::Timing{.launch_ns = 2000, .active_sms_pct = active_sms_pct, .busy_ns = busy};
    kernel.stalls = {{"long_scoreboard", 600}, {"selected", 200}, {"barrier", 200}};
    report::Line line;
    line.counters = {{kDramRead, 1000}};
    line.stalls = {{"long_scoreboard", 400}};
    line.busy_ns = busy;
    relief.line = &line;
    return saving_ns(kernel, {&relief, 1});
  }

  report::Kernel kernel;
};

TEST_F(Saving, FollowsTheResourceThatBoundsTheKernelUntilTheNextDoes) {
  EXPECT_NEAR(saved({.dram = 100'000, .l1 = 10'000}, {.dram_bytes = 750}), 75'000, 1);
  EXPECT_NEAR(saved({.dram = 100'000, .l1 = 60'000}, {.dram_bytes = 750}), 40'000, 1);
}

TEST_F(Saving, IsNothingForWasteThatAnotherResourceHides) {
  EXPECT_NEAR(saved({.dram = 95'000, .l1 = 60'000}, {.l1_ns = 60'000, .waits = 1}), 0, 1);
}

TEST_F(Saving, OfAKernelThatWaitsIsTheShareOfItsStallsThatEnd) {
  EXPECT_NEAR(saved({.dram = 10'000}, {.waits = 0.5}), 90'000 / 4.0, 1);
}

TEST_F(Saving, OfAShorterQueueIsAtMostTheServiceRemoved) {
  EXPECT_NEAR(saved({.dram = 10'000, .l1 = 4000}, {.l1_ns = 2000}), 2000, 1);
}

TEST_F(Saving, OfMoreSmsStopsAtWhatTheyShare) {
  EXPECT_NEAR(saved({.dram = 900, .l1 = 9000}, {.more_sms = 10}, 10), 88'200, 1);
  EXPECT_NEAR(saved({.dram = 45'000, .l1 = 9000}, {.more_sms = 10}, 10), 50'000, 1);
}

TEST_F(Saving, IsNothingForALaunchThatDidNotComplete) {
  kernel.status = report::Status::fault;
  EXPECT_EQ(saved({.dram = 100'000}, {.dram_bytes = 750}), 0);
}

}  // namespace
}  // namespace warpglass::analysis
