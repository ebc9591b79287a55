#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Clocks, AdvanceSoThatABackOffEnds) {
  const Result result = run({.body = R"(
    mov.u64 %d0, %globaltimer; WAIT: nanosleep.u32 100; mov.u64 %d1, %globaltimer;
    sub.u64 %d1, %d1, %d0; setp.lt.u64 %p0, %d1, 5000; @%p0 bra WAIT;)"});
  EXPECT_EQ(result.kernel().status, report::Status::completed);
  EXPECT_GE(result.kernel().model_cycles, 5000U);
}

}  // namespace
}  // namespace warpglass::testing
