#include <gtest/gtest.h>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"
#include "tests/core/sim/instructions/host_arithmetic.h"

namespace warpglass::testing {
namespace {

TEST(Halves, EveryValueSurvivesARoundTripAndTiesGoToEven) {
  using ptx::Type;
  for (const auto& [type, finite] :
       {std::pair{Type::f16, 0x7C00U}, {Type::bf16, 0x7F80U}, {Type::e5m2, 0x7CU}, {Type::e4m3, 0x7FU}}) {
    for (U64 code = 0; code + 1 < finite; ++code) {
      const double value = sim::decode_float(code, type);
      const double between = (value + sim::decode_float(code + 1, type)) / 2;
      ASSERT_EQ(sim::encode_float(value, type), code);
      ASSERT_EQ(sim::encode_float(between, type), code + code % 2);
      ASSERT_EQ(sim::encode_float(between, type, sim::Rounding::toward_zero), code);
    }
  }
  EXPECT_EQ(sim::decode_float(0x7BFF, Type::f16), 65504);
  EXPECT_EQ(sim::decode_float(1, Type::f16), 0x1p-24);
  EXPECT_EQ(sim::encode_float(65520, Type::f16), 0x7C00U);
  EXPECT_EQ(
      sim::decode_float(sim::encode_float(1e9, Type::e4m3, sim::Rounding::nearest_even, true), Type::e4m3),
      448);
}

TEST(Halves, PairsWorkElementByElement) {
  constexpr U64 kOneAndTwo = 0x40003C00;
  EXPECT_EQ(result_of("fma.rn.f16x2 %r0, %r1, %r1, %r1", kOneAndTwo), 0x46004000U);
  EXPECT_EQ(result_of("cvt.rn.f16x2.f32 %r0, %r1, %r2", bits(2.F), bits(1.F)), kOneAndTwo);
  EXPECT_EQ(result_of("set.gt.u32.f16x2 %r0, %r1, %r2", kOneAndTwo, 0x3C003C00), 0xFFFF0000U);
  EXPECT_EQ(result_of("add.bf16 %h0, %h1, %h1", 0x3F80), 0x4000U);
}

}  // namespace
}  // namespace warpglass::testing
