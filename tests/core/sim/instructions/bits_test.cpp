#include <gtest/gtest.h>

#include <bit>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/host_arithmetic.h"

namespace warpglass::testing {
namespace {

TEST(Bits, ShiftAndCount) {
  expect_integer("shl.b32 %r0, %r1, %r2", FORMULA(U32(b) > 31 ? 0 : U32(a << U32(b))));
  expect_integer("shl.b64 %d0, %d1, 33", FORMULA(a << 33));
  expect_integer("shr.s32 %r0, %r1, %r2", FORMULA(U32(S32(a) >> std::min(U32(b), 31U))));
  expect_integer("shr.u64 %d0, %d1, %r2", FORMULA(U32(b) > 63 ? 0 : a >> U32(b)));
  expect_integer("shf.l.wrap.b32 %r0, %r1, %r1, %r2", FORMULA(std::rotl(U32(a), int(b % 32))));
  expect_integer("not.b32 %r4, %r1; and.b32 %r4, %r4, %r2; xor.b32 %r0, %r4, %r3",
                 FORMULA(U32((~a & b) ^ c)));
  expect_integer("lop3.b32 %r0, %r1, %r2, %r3, 0xCA", FORMULA(U32((a & b) | (~a & c))));
  expect_integer("popc.b64 %r0, %d1", FORMULA(std::popcount(a)));
  expect_integer("clz.b32 %r0, %r1", FORMULA(std::countl_zero(U32(a))));
  expect_integer("bfind.u64 %r0, %d1", FORMULA(U32(std::bit_width(a) - 1)));
  expect_integer("brev.b32 %r4, %r1; clz.b32 %r0, %r4", FORMULA(std::countr_zero(U32(a))));
  expect_integer("bfe.s32 %r0, %r1, 8, 12", FORMULA(U32(S32(a << 12) >> 20)));
  expect_integer("bfi.b64 %d0, %d1, %d2, 32, 32", FORMULA(a << 32 | U32(b)));
  expect_integer("prmt.b32 %r0, %r1, %r2, 0x0123", FORMULA(__builtin_bswap32(U32(a))));
  expect_integer("mov.b64 {%r4, %r5}, %d1; mov.b64 %d0, {%r5, %r4}", FORMULA(std::rotl(a, 32)));
  EXPECT_EQ(result_of("dp4a.s32.u32 %r0, %r1, %r2, %r3", 0xFF020100, 0x80030507, 1000), 1000U + 5 + 6 - 128);
  EXPECT_EQ(result_of("fns.b32 %r0, %r1, 1, 2", 0b110101), 4U);
}

}  // namespace
}  // namespace warpglass::testing
