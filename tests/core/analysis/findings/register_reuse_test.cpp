#include "tests/core/analysis/findings/rules_fixture.h"

namespace warpglass::testing {
namespace {

TEST(RegisterReuse, IsFoundWhereSharedLoadsBoundAKernelThatStoresEachValueOnce) {
  const std::string store = "mov.u32 %r0, %tid.x; shl.b32 %r0, %r0, 2; st.volatile.shared.u32 [%r0], %r15;";
  const std::string load =
      "ld.volatile.shared.u32 %r1, [%r0]; ld.volatile.shared.u32 %r2, [%r0]; add.u32 %r3, %r1, %r2;";
  const auto rules_for = [](const std::string& body) {
    return rules_of(on_two_sms(
        {.body = body + "st.global.u32 [%own], %r3;", .blocks = 4, .threads = 1024, .shared_bytes = 4096}));
  };
  EXPECT_THAT(rules_for(store + repeated(load + load, 64)), ::testing::Contains("register_reuse"));
  EXPECT_THAT(rules_for(repeated(store + load, 64)), ::testing::Not(::testing::Contains("register_reuse")));
}

}  // namespace
}  // namespace warpglass::testing
