#include <gmock/gmock.h>

#include "core/report/json.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Atomics, OnOneAddressQueueInModelTime) {
  const auto cycles = [](const std::string& operation, const std::string& address) {
    return *run({.body = "atom.global." + operation + ".u32 %r0, [" + address +
                         "], 1; st.global.u32 [%own], %r0;",
                 .blocks = 20,
                 .threads = 256})
                .kernel()
                .model_cycles;
  };
  EXPECT_GT(cycles("max", "%in"), 20U * 256 * device::load_device("a100").l2.atomic_cycles);
  EXPECT_LT(cycles("max", "%own"), 2000U);
  EXPECT_LT(cycles("add", "%in"), 2000U) << "ptxas has one lane add for the warp";
}

}  // namespace
}  // namespace warpglass::testing
