#include "tests/core/analysis/findings/rules_fixture.h"
#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

TEST(LockContention, IsFoundWhereBlocksShareALockAndNotWhereEachHasItsOwn) {
  const auto rules_with_stride = [](int bytes) {
    return rules_of(on_two_sms({.body = kOneLane + fmt::format("mad.wide.u32 %d0, %first, {}, %in;", bytes) +
                                        take("%d0") + kCount + give("%d0"),
                                .blocks = 32}));
  };
  EXPECT_EQ(rules_with_stride(0).at(0), "lock_contention");
  EXPECT_THAT(rules_with_stride(128), ::testing::Not(::testing::Contains("lock_contention")));
}

}  // namespace
}  // namespace warpglass::testing
