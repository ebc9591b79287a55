#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/register_after.h"

namespace warpglass::testing {
namespace {

TEST(ScalarVideo, ShiftsSaturatesAndCombines) {
  EXPECT_EQ(r0_after("vshr.u32.u32.u32.clamp.add %r0, 0x80, 4, 5"), 13U);
  EXPECT_EQ(r0_after("vshr.u32.u32.u32.clamp.add %r0, 0x80, 36, 5"), 5U);
  EXPECT_EQ(r0_after("vshl.u32.u32.u32.wrap.add %r0, 3, 36, 5"), 53U);
  EXPECT_EQ(r0_after("vadd.s32.s32.s32.sat %r0, 0x7FFFFFFF, 9"), 0x7FFFFFFFU);
  EXPECT_EQ(r0_after("vabsdiff.u32.s32.s32.max %r0, -3, 4, 5"), 7U);
  EXPECT_EQ(r0_after("vset.s32.u32.lt.add %r0, -1, -1, 5"), 6U);
  EXPECT_EQ(r0_after("vmad.u32.u32.u32.po.shr7 %r0, 16, 16, 127"), 3U);
}

TEST(ScalarVideo, SelectsAndMergesParts) {
  const std::string operands = "mov.u32 %r1, 0x11FF3344; mov.u32 %r2, 0x00020001;";
  EXPECT_EQ(r0_after(operands + "vadd.s32.s32.u32 %r0, %r1.b2, %r2.h1"), 1U);
  EXPECT_EQ(r0_after(operands + "vadd.u32.u32.u32.sat %r0.b1, %r1.b2, %r2.h1, %r1"), 0x11FFFF44U);
}

}  // namespace
}  // namespace warpglass::testing
