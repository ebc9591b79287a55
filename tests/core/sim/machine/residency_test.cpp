#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Residency, BlocksWaitForAFreeSlot) {
  const auto cycles = [](uint32_t shared_bytes) {
    return *run({.body = "nanosleep.u32 10000; bar.sync 0;",
                 .blocks = 4,
                 .shared_bytes = shared_bytes,
                 .settings = {{"sm_count", "1"}}})
                .kernel()
                .model_cycles;
  };
  EXPECT_EQ(cycles(0) / 10000, 1U);
  EXPECT_EQ(cycles(70'000) / 10000, 2U);
}

}  // namespace
}  // namespace warpglass::testing
