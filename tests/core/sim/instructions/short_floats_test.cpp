#include "core/sim/instructions/short_floats.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/sim/instructions/float_formats.h"

namespace warpglass::sim {
namespace {

template <typename Short>
void expect_general_results(ptx::Type type) {
  for (uint64_t code = 0; code < 0x10000; ++code) {
    const double value = decode_float(code, type);
    ASSERT_EQ(std::bit_cast<uint64_t>(Short::decode(code | 0xABCD0000)), std::bit_cast<uint64_t>(value))
        << code;
    const double step = std::abs(value) - std::abs(decode_float(code - 1, type));
    const double tie = value + std::copysign(step / 2, value);
    for (const double near :
         {value, tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie), value * 1e200, value * 1e-300}) {
      ASSERT_EQ(Short::encode(near), encode_float(near, type)) << near;
    }
  }
}

TEST(ShortFloats, AgreeWithTheGeneralConversionsAtAndAroundEveryValue) {
  expect_general_results<Float16>(ptx::Type::f16);
  expect_general_results<BFloat16>(ptx::Type::bf16);
}

}  // namespace
}  // namespace warpglass::sim
