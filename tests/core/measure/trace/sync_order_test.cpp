#include "core/measure/trace/sync_order.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

namespace warpglass::testing {
namespace {

// Threads take a lock in turn, and each record is late by a random time, though before its thread's next
// access.
TEST(SyncOrder, PutsLateRecordsBackInOrder) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    constexpr uint32_t kThreads = 40;
    std::multimap<uint64_t, measure::LoggedSync> log;
    const auto add = [&](uint64_t time, uint32_t thread, uint64_t before, uint64_t operand) {
      log.insert({time,
                  {.event = {.time = time, .thread = thread, .before = before, .thread_slot = thread},
                   .block = thread,
                   .operand = operand,
                   .update = measure::Update::set}});
    };
    for (uint32_t thread = 0; thread < kThreads; ++thread) {
      const uint64_t acquired = 100 + 10 * thread;
      if (thread != 0) add(acquired - 6 + random() % 6, thread, 1, 1);
      add(acquired + random() % 5, thread, 0, 1);
      add(acquired + 5 + random() % 60, thread, 1, 0);
    }
    measure::SyncOrder order;
    for (const auto& [time, access] : log) order.add(access);
    uint64_t value = 0;
    std::vector<uint64_t> changers;
    const std::vector<events::SyncEvent> events = order.finish();
    for (const events::SyncEvent& event : events) {
      ASSERT_EQ(event.before, value) << "seed " << seed;
      value = event.after;
      if (event.changes()) changers.push_back(event.thread);
    }
    ASSERT_EQ(changers.size(), 2 * kThreads);
    for (size_t index = 0; index < changers.size(); ++index)
      ASSERT_EQ(changers[index], index / 2) << "seed " << seed;
    EXPECT_TRUE(std::ranges::is_sorted(events, {}, &events::SyncEvent::time));
  }
}

}  // namespace
}  // namespace warpglass::testing
