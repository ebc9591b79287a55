#include <gtest/gtest.h>

#include <cmath>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/host_arithmetic.h"

namespace warpglass::testing {
namespace {

__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;

TEST(Integers, PackedOnesAreComputedElementByElement) {
  EXPECT_EQ(result_of("vadd4.u32.u32.u32.sat %r0, %r1, %r2, %r3", 0x80FF0510, 0x7F020A08), 0xFFFF0F18U);
  EXPECT_EQ(result_of("vabsdiff4.u32.u32.u32.add %r0, %r1, %r2, %r3", 0x80FF0510, 0x7F020A08, 3), 270U);
  EXPECT_EQ(result_of("vavrg2.s32.s32.s32 %r0, %r1, %r2, %r3", 0xFFFD0003, 0), 0xFFFE0002U);
  EXPECT_EQ(result_of("vset4.s32.s32.le %r0, %r1, %r2, %r3", 0x80050510, 0x7F050A08), 0x01010100U);
  EXPECT_EQ(result_of("add.u16x2 %r0, %r1, %r2", 0x0001FFFF, 0x00010002), 0x00020001U);
  EXPECT_EQ(result_of("min.relu.s16x2 %r0, %r1, %r2", 0xFFFF0009, 0x00010002), 2U);
  EXPECT_EQ(result_of("cvt.pack.sat.u8.s32.b32 %r0, %r1, %r2, %r3", 300, 0xFFFFFFFF, 0x1234), 0x1234FF00U);
  EXPECT_EQ(result_of("cvt.pack.sat.s16.s32 %r0, %r1, %r2", 70000, 0xFFFFFFFF), 0x7FFFFFFFU);
}

TEST(Integers, ASubtractionLeavesTheCarrySetUnlessItBorrows) {
  expect_integer("sub.cc.u32 %r5, %r1, %r2; addc.u32 %r0, 0, 0", FORMULA(U32(a) >= U32(b)));
}

TEST(Integers, AddAndMultiplyWrap) {
  expect_integer("add.s32 %r0, %r1, %r2", FORMULA(U32(a + b)));
  expect_integer("sub.u64 %d0, %d1, %d2", FORMULA(a - b));
  expect_integer("neg.s16 %h0, %h1", FORMULA(uint16_t(0 - a)));
  expect_integer("mad.lo.s32 %r0, %r1, %r2, %r3", FORMULA(U32(a * b + c)));
  expect_integer("mul.lo.u64 %d0, %d1, %d2", FORMULA(a * b));
  expect_integer("mul.wide.s32 %d0, %r1, %r2", FORMULA(S64{S32(a)} * S32(b)));
  expect_integer("mad.wide.u32 %d0, %r1, %r2, %d3", FORMULA(U64{U32(a)} * U32(b) + c));
  expect_integer("mul.wide.s16 %r0, %h1, %h2", FORMULA(U32(int16_t(a) * int16_t(b))));
  expect_integer("mul.hi.s32 %r0, %r1, %r2", FORMULA(U32(S64{S32(a)} * S32(b) >> 32)));
  expect_integer("mad.hi.u64 %d0, %d1, %d2, %d3", FORMULA(U64(U128{a} * b >> 64) + c));
  expect_integer("mul.hi.s64 %d0, %d1, %d2", FORMULA(U64(S128{S64(a)} * S64(b) >> 64)));
  expect_integer("mul24.lo.u32 %r0, %r1, %r2", FORMULA(U32((a & 0xFFFFFF) * (b & 0xFFFFFF))));
  expect_integer("add.sat.s32 %r0, %r1, %r2",
                 FORMULA(U32(std::clamp<S64>(S64{S32(a)} + S32(b), INT32_MIN, INT32_MAX))));
}

TEST(Integers, CarriesChain) {
  expect_integer("add.cc.u64 %d4, %d1, %d2; addc.u64 %d0, %d3, 5",
                 FORMULA(U64(((U128{c} << 64 | a) + (U128{5} << 64 | b)) >> 64)));
  expect_integer("sub.cc.u32 %r4, %r1, %r2; subc.u32 %r0, %r3, 5",
                 FORMULA(U32(c - 5 - (U32(a) < U32(b) ? 1 : 0))));
  expect_integer("mad.lo.cc.u32 %r4, %r1, %r2, %r3; madc.hi.u32 %r0, %r1, %r2, 0",
                 FORMULA((U64{U32(a)} * U32(b) + U32(c)) >> 32));
}

TEST(Integers, DivideAndCompare) {
  expect_integer("div.s32 %r0, %r1, %r2", FORMULA(S32(b) == 0 ? ~0U : U32(S64{S32(a)} / S32(b))));
  expect_integer("rem.u64 %d0, %d1, %d2", FORMULA(b == 0 ? ~U64{0} : a % b));
  expect_integer("min.s32 %r0, %r1, %r2", FORMULA(U32(std::min(S32(a), S32(b)))));
  expect_integer("max.u16 %h0, %h1, %h2", FORMULA(std::max(uint16_t(a), uint16_t(b))));
  expect_integer("abs.s32 %r0, %r1", FORMULA(U32(std::abs(S64{S32(a)}))));
  expect_integer("sad.s32 %r0, %r1, %r2, %r3", FORMULA(U32(c + std::abs(S64{S32(a)} - S32(b)))));
  expect_integer("setp.lt.s32 %p0, %r1, %r2", FORMULA(S32(a) < S32(b)));
  expect_integer("setp.hs.u32 %p0, %r1, %r2", FORMULA(U32(a) >= U32(b)));
  expect_integer("setp.le.s64 %p0, %d1, %d2", FORMULA(S64(a) <= S64(b)));
  expect_integer("setp.gt.u64 %p0, %d1, %d2", FORMULA(a > b));
  expect_integer("setp.lt.s16 %p0, %h1, %h2", FORMULA(int16_t(a) < int16_t(b)));
  expect_integer("setp.ge.u16 %p0, %h1, %h2", FORMULA(uint16_t(a) >= uint16_t(b)));
  expect_integer("mul.lo.u16 %h1, %h1, 9000; setp.gt.u16 %p0, %h1, %h2",
                 FORMULA(uint16_t(a * 9000) > uint16_t(b)));
  expect_integer("setp.ne.b16 %p0, %h1, %h2", FORMULA(uint16_t(a) != uint16_t(b)));
  expect_integer("setp.eq.u64 %p1, %d3, 0; setp.lt.or.u32 %p2|%p0, %r1, %r2, !%p1",
                 FORMULA(U32(a) >= U32(b) || c != 0));
  expect_integer("set.eq.u32.s32 %r0, %r1, %r2", FORMULA(U32(a) == U32(b) ? ~0U : 0));
  expect_integer("slct.b64.s32 %d0, %d1, %d2, %r3", FORMULA(S32(c) >= 0 ? a : b));
}

}  // namespace
}  // namespace warpglass::testing
