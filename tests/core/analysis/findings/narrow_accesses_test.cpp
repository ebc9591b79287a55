#include "tests/core/analysis/findings/rules_fixture.h"

namespace warpglass::testing {
namespace {

TEST(NarrowAccesses, AreFoundInALoopThatWaitsForEachWordAndNotForVectors) {
  const auto rules_for = [](int bytes, const char* load) {
    const std::string body = fmt::format(
        "mad.lo.u32 %r0, %r15, 128, %id; mad.wide.u32 %d0, %r0, {}, %in; ld.global.{}, [%d0]; add.u32 %r5, "
        "%r5, %r1;",
        bytes, load);
    return rules_of(
        on_two_sms({.body = repeated(body, 64) + "st.global.u32 [%own], %r5;", .blocks = 2, .threads = 64}));
  };
  EXPECT_THAT(rules_for(4, "u32 %r1"), ::testing::Contains("narrow_accesses"));
  EXPECT_THAT(rules_for(16, "v4.u32 {%r1, %r2, %r3, %r4}"),
              ::testing::Not(::testing::Contains("narrow_accesses")));
}

}  // namespace
}  // namespace warpglass::testing
