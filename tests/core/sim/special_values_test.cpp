// Subnormals, NaNs and the rarer operand forms, with values from the PTX ISA.

#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

uint64_t r0_after(const std::string& body, const std::string& declarations = "") {
  return run({.body = body + "; st.global.u32 [%own], %r0;", .declarations = declarations, .threads = 1})
      .out.at(0);
}

uint64_t d0_after(const std::string& body) {
  return run({.body = body + "; st.global.u64 [%own], %d0;", .threads = 1}).out.at(0);
}

TEST(Subnormals, AConversionFlushesFloatsAndHalfArithmeticFlushesHalves) {
  EXPECT_EQ(r0_after("mov.b16 %h1, 1; cvt.ftz.f32.f16 %r0, %h1"), 0x33800000U);
  EXPECT_EQ(r0_after("cvt.rn.ftz.f16.f32 %h0, 0f3727C5AC; cvt.u32.u16 %r0, %h0"), 0xA8U);
  EXPECT_EQ(r0_after("cvt.rpi.ftz.s32.f32 %r0, 0f00000001"), 0U);
  EXPECT_EQ(r0_after("mov.b16 %h1, 1; add.ftz.f16 %h0, %h1, %h1; cvt.u32.u16 %r0, %h0"), 0U);
}

TEST(Subnormals, AtomicsFlushInGlobalMemoryOnly) {
  EXPECT_EQ(r0_after("red.global.add.f32 [%in], 0f00000100; ld.global.u32 %r0, [%in]"), 0U);
  EXPECT_EQ(
      r0_after("red.shared.add.f32 [word], 0f00000100; ld.shared.u32 %r0, [word]", ".shared .b32 word;"),
      0x100U);
}

TEST(Nans, OfFloatsAreCanonicalAndOfDoublesKeepTheirPayloads) {
  for (const char* instruction :
       {"sub.f32 %r0, 0f7F800000, 0f7F800000", "mul.f32 %r0, 0fFFC00123, 0f3F800000",
        "sqrt.rn.f32 %r0, 0fBF800000", "fma.rn.f32 %r0, 0f7F800000, 0f00000000, 0f00000000",
        "max.NaN.f32 %r0, 0fFFC00123, 0f3F800000", "div.approx.f32 %r0, 0f7F800000, 0f7F000000"}) {
    EXPECT_EQ(r0_after(instruction), 0x7FFFFFFFU) << instruction;
  }
  EXPECT_EQ(r0_after("copysign.f32 %r0, 0f00000000, 0fFFC00123"), 0x7FC00123U);
  EXPECT_EQ(d0_after("add.f64 %d0, 0d7FF8000000000123, 0d3FF0000000000000"), 0x7FF8000000000123U);
}

TEST(Approximations, HaveTheirDocumentedEdges) {
  EXPECT_EQ(r0_after("div.approx.f32 %r0, 0f7E000000, 0f7F000000"), 0U);
  EXPECT_EQ(r0_after("div.full.f32 %r0, 0f7E000000, 0f7F000000"), 0x3E800000U);
  EXPECT_EQ(d0_after("rcp.approx.ftz.f64 %d0, 0d4008000000000123"), 0x3FD5555500000000U);
  EXPECT_EQ(d0_after("rsqrt.approx.ftz.f64 %d0, 0d4010000000000000"), 0x3FE0000000000000U);
  EXPECT_EQ(d0_after("rsqrt.approx.ftz.f64 %d0, 0d0000000100000000"), 0x7FF0000000000000U);
  // hypot(DBL_MAX, 1) overflows unless this is below a quarter.
  EXPECT_EQ(d0_after("rsqrt.approx.ftz.f64 %d0, 0d402FFFFFFFFFFFFE"), 0x3FCFFFFF00000000U);
}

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
