#include "core/sim/timing/ready_queue.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <tuple>

namespace warpglass::sim {
namespace {

TEST(ReadyQueue, MatchesAPlainSearchThroughShortAndLongWaits) {
  constexpr uint32_t kWarps = 64;
  const auto delay_of = [](uint32_t warp) { return warp / 8 * 5000; };
  std::mt19937 random(7);
  ReadyQueue queue;
  std::map<uint32_t, Tick> times;
  for (uint32_t warp = 0; warp < kWarps; ++warp) {
    queue.set_priority_delay(warp, delay_of(warp));
    queue.push(times[warp] = random() % 1000, warp);
  }
  Tick now = 0;
  for (int step = 0; step < 20'000; ++step) {
    const auto [warp, time] = *std::ranges::min_element(times, {}, [&](const auto& one) {
      return std::tuple(one.second > now, one.second + (one.second > now ? 0 : delay_of(one.first)));
    });
    ASSERT_EQ(queue.next(now), warp) << step;
    ASSERT_EQ(std::max(now, queue.first_time()), std::max(now, time)) << step;
    queue.remove(warp);
    now = std::max(now, time) + random() % 500;
    queue.push(times[warp] = now + random() % (random() % 50 == 0 ? 1U << 28 : 1U << 12), warp);
  }
}

TEST(ReadyQueue, NamesTheFirstFewToRun) {
  ReadyQueue queue;
  queue.set_priority_delay(9, 100);
  for (const auto& [time, warp] : {std::pair{10, 9}, {20, 63}, {30, 0}, {500, 4}}) queue.push(time, warp);
  EXPECT_EQ(queue.first_few(2), uint64_t{1} << 63 | 1);
  EXPECT_EQ(queue.first_few(3), uint64_t{1} << 63 | 1 << 9 | 1);
  EXPECT_EQ(queue.first_few(5), uint64_t{1} << 63 | 1 << 9 | 1 << 4 | 1);
}

}  // namespace
}  // namespace warpglass::sim
