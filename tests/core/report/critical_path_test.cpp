#include "core/report/critical_path.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/report/chrome_trace.h"
#include "core/report/document/lock_text.h"

namespace warpglass::report {
namespace {

/// Thread 1 waits for thread 0's lock and then signals thread 2. Thread 3's lock delays nobody.
Kernel relay_kernel() {
  Kernel kernel{.name = "a \"relay\"", .grid = {4, 1, 1}, .block = {1, 1, 1}};
  kernel.model_cycles = 1000;
  kernel.locks = {{.buffer = "busy", .spans = {{0, 100, 100, 300}, {1, 150, 350, 500}}},
                  {.buffer = "idle", .spans = {{3, 0, 0, 700}}}};
  kernel.signal_waits = {{.buffer = "ready", .line = 7, .spans = {{2, 0, 10, 800, 5, 1, 750}}}};
  return kernel;
}

TEST(CriticalPath, FollowsEachWaitBackToWhoEndedIt) {
  const Kernel kernel = relay_kernel();
  const CriticalPath path = critical_path(kernel);
  ASSERT_EQ(path.stretches.size(), 2U);
  EXPECT_EQ(std::tie(path.stretches[1].from, path.stretches[1].to, path.stretches[1].is_lock),
            std::tuple(750, 800, false));
  EXPECT_THAT(path.lock_cycles, ::testing::ElementsAre(250, 0));
  EXPECT_EQ(lock_shares_text(kernel, path), "busy+0 takes 25% of the run");
}

TEST(CriticalPath, ASemaphoresWaitEndsWithTheLatestRelease) {
  const Lock lock{.kind = LockKind::semaphore, .spans = {{0, 0, 0, 90}, {1, 0, 5, 500}, {2, 10, 100, 200}}};
  EXPECT_EQ(hold_before(lock, 2), 0U);
  EXPECT_FALSE(hold_before(lock, 1));
}

TEST(ChromeTrace, HasASliceForEachSpanAndAnArrowForEachWait) {
  const Kernel kernel = relay_kernel();
  const auto trace = nlohmann::json::parse(chrome_trace({&kernel, 1}));
  std::vector<std::string> slices;
  int arrow_ends = 0;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X") slices.push_back(event.at("name"));
    arrow_ends += event.at("ph") == "s" || event.at("ph") == "f" ? 1 : 0;
  }
  EXPECT_THAT(slices,
              ::testing::ElementsAre("hold busy+0", "wait for busy+0", "hold busy+0", "hold idle+0",
                                     "flag ready, line 7", "write ready", "busy+0", "flag ready, line 7"));
  EXPECT_EQ(arrow_ends, 4);
}

}  // namespace
}  // namespace warpglass::report
