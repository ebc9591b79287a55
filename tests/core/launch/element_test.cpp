#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "core/launch/element.h"

namespace warpglass::launch {
namespace {

TEST(Element, EveryHalfAndBfloatIsItsOwnNearestAndTiesGoToEven) {
  for (const auto& [name, bias] : {std::pair("f16", 15), std::pair("bf16", 127)}) {
    const Element& type = element_named(name);
    const auto value_of = [&type, offset = bias](uint32_t bits) {
      const uint32_t one = 1U << type.mantissa_bits;
      const int exponent = static_cast<int>(bits / one);
      return std::ldexp(static_cast<double>(bits % one + (exponent > 0 ? one : 0)) / one,
                        std::max(exponent, 1) - offset);
    };
    const uint64_t infinity = encode("inf", type);
    for (uint32_t bits = 0; bits < infinity; ++bits) {
      ASSERT_EQ(encode_real(-value_of(bits), type), bits | 0x8000);
      ASSERT_EQ(encode_real((value_of(bits) + value_of(bits + 1)) / 2, type), bits + bits % 2);
    }
    EXPECT_EQ(infinity, uint64_t(2 * bias + 1) << type.mantissa_bits);
  }
}

}  // namespace
}  // namespace warpglass::launch
