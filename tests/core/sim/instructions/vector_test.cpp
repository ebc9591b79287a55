#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/register_after.h"

namespace warpglass::testing {
namespace {

TEST(Vectors, OfEightMove) {
  EXPECT_EQ(r0_after("mov.v8.b32 {%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}, {1, 2, 3, 4, 5, 6, 7, 8}; "
                     "mad.lo.u32 %r0, %r7, 10, %r0"),
            81U);
}

TEST(Vectors, ArePassedToFunctionsInRegisters) {
  const std::string call =
      ".reg .v2 .u32 pair; mov.v2.u32 pair, {3, 4}; call (pair), swap, (pair); mad.lo.u32 %r0, pair.x, 10, "
      "pair.y";
  EXPECT_EQ(
      r0_after(call,
               ".func (.reg .v2 .u32 to) swap(.reg .v2 .u32 from) { mov.v2.u32 to, {from.y, from.x}; ret; }"),
      43U);
  EXPECT_EQ(r0_after(call, R"(.func (.param .v2 .u32 to) swap(.param .v2 .u32 from) {
    .reg .u32 a, b; ld.param.v2.u32 {a, b}, [from]; st.param.v2.u32 [to], {b, a}; ret; })"),
            43U);
}

}  // namespace
}  // namespace warpglass::testing
