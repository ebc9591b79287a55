#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/host_arithmetic.h"

namespace warpglass::testing {
namespace {

TEST(Floats, AnExtremeOfMagnitudesTakesTheProductOfTheSigns) {
  EXPECT_EQ(result_of("min.xorsign.abs.f32 %r0, %r1, %r2", bits(-7.0F), bits(3.0F)), bits(-3.0F));
  EXPECT_EQ(result_of("max.xorsign.abs.f32 %r0, %r1, %r2", bits(-7.0F), bits(-3.0F)), bits(7.0F));
}

TEST(Floats, MatchTheHost) {
  expect_on_loaded("add.f32 %r0, %r1, %r2", FORMULA(bits(f32(a) + f32(b))), any_f32);
  expect_on_loaded("fma.rn.f32 %r0, %r1, %r2, %r3", FORMULA(bits(std::fma(f32(a), f32(b), f32(c)))), any_f32);
  expect_on_loaded("div.rn.f64 %d0, %d1, %d2", FORMULA(bits(f64(a) / f64(b))), any_f64);
  expect_on_loaded(
      "mul.rp.f64 %d0, %d1, %d2",
      [](U64 x, U64 y, U64) { return rounded<FE_UPWARD>(x, y, 0, FORMULA(bits(f64(a) * f64(b)))); }, any_f64);
  expect_on_loaded("abs.f32 %r4, %r1; sqrt.rn.f32 %r0, %r4", FORMULA(bits(std::sqrt(std::abs(f32(a))))),
                   any_f32);
  expect_on_loaded("copysign.f32 %r0, %r1, %r2", FORMULA(bits(std::copysign(f32(b), f32(a)))), any_f32);
  expect_on_loaded("setp.ltu.f32 %p0, %r1, %r2", FORMULA(!(f32(a) >= f32(b))), any_bits);
  expect_on_loaded("testp.finite.f64 %p0, %d1", FORMULA(std::isfinite(f64(a))), any_bits);
  EXPECT_EQ(result_of("max.f32 %r0, %r1, %r2", bits(NAN), bits(2.F)), bits(2.F));
  EXPECT_EQ(result_of("min.f32 %r0, %r1, %r2", bits(0.F), bits(-0.F)), bits(-0.F));
  EXPECT_EQ(result_of("mul.ftz.f32 %r0, %r1, 0f3F000000", 0x00800000), 0U);
  EXPECT_EQ(result_of("ex2.approx.ftz.f32 %r0, %r1", bits(3.F)), bits(8.F));
}

}  // namespace
}  // namespace warpglass::testing
