#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Scoreboard, IndependentLoadsOverlapAndDependentOnesDoNot) {
  const auto cycles = [](const std::string& second_address) {
    return *run({.body = "ld.global.u64 %d0, [%in]; add.u64 %d1, %in, %d0; ld.global.u64 %d2, [" +
                         second_address + "+512]; add.u64 %d2, %d2, %d0; st.global.u64 [%own], %d2;"})
                .kernel()
                .model_cycles;
  };
  const uint32_t dram = device::load_device("a100").dram.latency;
  EXPECT_EQ(cycles("%in") / dram, 1U);
  EXPECT_EQ(cycles("%d1") / dram, 2U);
}

}  // namespace
}  // namespace warpglass::testing
