#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/host_arithmetic.h"

namespace warpglass::testing {
namespace {

TEST(Conversions, BetweenIntegersExtendByTheSourcesSign) {
  expect_integer("cvt.s64.s32 %d0, %r1", FORMULA(S64{S32(a)}));
  expect_integer("cvt.u64.u32 %d0, %r1", FORMULA(U32(a)));
  expect_integer("cvt.s32.s8 %r0, %r1", FORMULA(U32(int8_t(a))));
  expect_integer("cvt.u8.s32 %r0, %r1", FORMULA(uint8_t(a)));
  expect_integer("cvt.sat.u8.s32 %r0, %r1", FORMULA(std::clamp(S32(a), 0, 255)));
}

TEST(Conversions, ToAndFromFloatsRoundAsAsked) {
  expect_integer("cvt.rn.f32.s64 %r0, %d1", FORMULA(bits(float(S64(a)))));
  expect_integer("cvt.rn.f64.u64 %d0, %d1", FORMULA(bits(double(a))));
  expect_integer("cvt.rm.f32.s32 %r0, %r1",
                 [](U64 x, U64, U64) { return rounded<FE_DOWNWARD>(x, 0, 0, FORMULA(bits(float(S32(a))))); });
  expect_on_loaded(
      "cvt.rz.f32.f64 %r0, %d1",
      [](U64 x, U64, U64) { return rounded<FE_TOWARDZERO>(x, 0, 0, FORMULA(bits(float(f64(a))))); }, any_f64);
  expect_on_loaded("cvt.rzi.s32.f32 %r0, %r1",
                   FORMULA(U32(S32(std::clamp<double>(f32(a), INT32_MIN, INT32_MAX)))), any_f32);
  expect_on_loaded("cvt.rmi.f32.f32 %r0, %r1", FORMULA(bits(std::floor(f32(a)))), any_f32);
  expect_on_loaded("cvt.rni.s64.f64 %d0, %d1", FORMULA(std::llrint(f64(a))), any_f64);
  expect_on_loaded("cvt.sat.f32.f32 %r0, %r1", FORMULA(bits(std::clamp(f32(a), 0.F, 1.F))), any_f32);
  expect_on_loaded("cvt.rn.bf16.f32 %h0, %r1", FORMULA((a + 0x7FFF + (a >> 16 & 1)) >> 16), any_f32);
  expect_on_loaded("cvt.rna.tf32.f32 %r0, %r1", FORMULA((a + 0x1000) & ~0x1FFFU), any_f32);
  EXPECT_EQ(result_of("cvt.rzi.s32.f32 %r0, %r1", bits(NAN)), 0U);
}

}  // namespace
}  // namespace warpglass::testing
