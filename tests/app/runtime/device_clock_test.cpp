#include "core/program/device_clock.h"

#include <gmock/gmock.h>

#include <sstream>

#include "core/report/counters.h"
#include "tests/app/runtime/program_fixture.h"

namespace warpglass::program {
namespace {

DeviceClock round_clock() {
  events::Speeds speeds;
  speeds.sm_clock_mhz = 1000;
  speeds.launch_ns = 2000;
  speeds.instructions = 4;
  speeds.sustained_dram_bytes = 500;
  return {speeds, 10};
}

launch::BoundLaunch launch_of_blocks(uint32_t blocks) {
  return {.grid = {blocks, 1, 1}, .block = {64, 1, 1}};
}

TEST(DeviceClock, AnExecutedLaunchTakesItsTimeFromAnAnalysedOneOrItsInstructions) {
  DeviceClock clock = round_clock();
  clock.add_executed(nullptr, launch_of_blocks(5), 20'000);
  const protocol::Moment bounded = clock.now({});
  EXPECT_EQ(bounded.nanoseconds, 2000 + 1000);
  clock.add_analysed(nullptr, launch_of_blocks(5), 7000);
  clock.add_executed(nullptr, launch_of_blocks(5), 20'000);
  clock.add_executed(nullptr, launch_of_blocks(10), 40'000);
  EXPECT_DOUBLE_EQ(clock.now({}).nanoseconds - bounded.nanoseconds, 7000 + 7000 + 12'000);
  EXPECT_THAT(DeviceClock::notes_between({}, bounded).back(), ::testing::HasSubstr("too short"));
  EXPECT_THAT(DeviceClock::notes_between(bounded, clock.now({})).back(),
              ::testing::HasSubstr("latest analysed"));
}

TEST(DeviceClock, ATransferTakesTheLaunchOverheadAndItsBytes) {
  EXPECT_DOUBLE_EQ(round_clock().now({.count = 2, .dram_bytes = 50'000, .link_bytes = 250}).nanoseconds,
                   4000 + 100 + 10);
}

using ProgramEvents = ProgramFixture;

TEST_F(ProgramEvents, ATimingLoopGivesItsRepeatsTimesThePredictedDuration) {
  const ProgramRun result = run_request(scene({"timed"}, {.count = 1}));
  double loop = 0;
  double copy = 0;
  std::istringstream(result.output) >> loop >> copy;
  const double duration = result.report.kernels.at(0).counters.at(report::counter::kDuration);
  EXPECT_NEAR(loop, 100 * duration, duration / 10);
  EXPECT_GT(copy, (1 << 20) / DeviceClock::kLinkBytesPerNanosecond);
  EXPECT_THAT(result.report.notes, ::testing::Contains(::testing::HasSubstr("predicted, not measured")));
}

}  // namespace
}  // namespace warpglass::program
