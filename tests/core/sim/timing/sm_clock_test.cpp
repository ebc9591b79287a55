#include "core/sim/timing/sm_clock.h"

#include <gtest/gtest.h>

#include "core/device/device_file.h"

namespace warpglass::sim {
namespace {

TEST(SmClock, SaysWhyAWarpStalls) {
  const device::Device device = device::load_device("a100");
  const cache::L1 l1(device, {}, 0);
  SmClock clock(device, {}, 1);
  Scoreboard loads;
  loads.note(scoreboard::kShared, {20});
  loads.note(scoreboard::kFirstGlobal, {30});
  const auto stall_at = [&](scoreboard::Mask waits) {
    Scoreboard::Awaited awaited;
    const Op op{.waits = waits, .time = {.issue = to_ticks(10)}};
    return clock.try_issue(op, loads, l1, awaited) ? Stall::none : clock.stall_reason(awaited);
  };
  ASSERT_TRUE(clock.begin_slice(0, to_ticks(10), true));
  EXPECT_EQ(stall_at(1 << scoreboard::kShared), Stall::short_scoreboard);
  EXPECT_EQ(stall_at(scoreboard::kLoads), Stall::long_scoreboard);
  EXPECT_EQ(stall_at(0), Stall::none);
  EXPECT_EQ(clock.cycle(), 10U);
  EXPECT_EQ(stall_at(0), Stall::not_selected);
}

TEST(SmClock, RequestsQueueForTheMemoryPipeByLineAndHoldUpTheSmOnlyOnceTheQueueIsFull) {
  SmClock clock(device::load_device("a100", {{"l1.sectors_per_cycle", "2"}, {"l1.queue_cycles", "100"}}), {},
                0);
  const Tick ticks = clock.pipe_ticks({.actual = 32, .line_count = 32});
  EXPECT_EQ(clock.take_memory_pipe(ticks), 0U);
  EXPECT_EQ(clock.take_memory_pipe(ticks), 64U);
  EXPECT_EQ(clock.cycle(), 0U);
  EXPECT_EQ(clock.take_memory_pipe(ticks), 128U);
  EXPECT_EQ(clock.cycle(), 28U);
}

}  // namespace
}  // namespace warpglass::sim
