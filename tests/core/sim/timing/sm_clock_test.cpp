#include "core/sim/timing/sm_clock.h"

#include <gtest/gtest.h>

#include "core/device/device_file.h"

namespace warpglass::sim {
namespace {

TEST(SmClock, SaysWhyAWarpStalls) {
  const device::Device device = device::load_device("a100");
  const cache::L1 l1(device, {}, 0);
  SmClock clock(device);
  Scoreboard loads;
  loads.note_arrival(scoreboard::kShared, 20);
  loads.note_arrival(scoreboard::kFirstGlobal, 30);
  const auto stall_at = [&](scoreboard::Mask waits) {
    cache::Arrival awaited = 0;
    const Op op{.waits = waits, .instructions = 40};
    return clock.try_issue(op, loads, l1, awaited) ? Stall::none : clock.stall_reason(loads, awaited);
  };
  ASSERT_TRUE(clock.begin_slice(0, to_ticks(10), true, l1));
  EXPECT_EQ(stall_at(1 << scoreboard::kShared), Stall::short_scoreboard);
  EXPECT_EQ(stall_at(scoreboard::kLoads), Stall::long_scoreboard);
  EXPECT_EQ(stall_at(0), Stall::none);
  EXPECT_EQ(clock.cycle(), 10U);  // four schedulers
  EXPECT_EQ(stall_at(0), Stall::not_selected);
}

TEST(SmClock, RequestsQueueForTheMemoryPipe) {
  SmClock clock(device::load_device("a100", {{"l1.sectors_per_cycle", "2"}}));
  const Tick ticks = clock.pipe_ticks({{.actual = 32, .line_count = 32}});
  EXPECT_EQ(clock.take_memory_pipe(ticks), 0U);
  EXPECT_EQ(clock.take_memory_pipe(ticks), 16U);
}

}  // namespace
}  // namespace warpglass::sim
