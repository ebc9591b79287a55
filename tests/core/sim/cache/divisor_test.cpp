#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"

namespace warpglass::cache {
namespace {

TEST(Divisor, AgreesWithDivision) {
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 10'000; ++trial) {
    const auto value = std::max<uint32_t>(1, random() >> (32 + trial % 32));
    const uint64_t dividend = random() >> (1 + trial % 63);
    const Divisor divisor(value);
    ASSERT_EQ(divisor.wide_remainder(dividend), dividend % value);
    for (const uint32_t narrow :
         {static_cast<uint32_t>(dividend), UINT32_MAX, UINT32_MAX / value * value - 1}) {
      ASSERT_EQ(divisor.quotient(narrow), narrow / value);
      ASSERT_EQ(divisor.remainder(narrow), narrow % value);
    }
  }
}

}  // namespace
}  // namespace warpglass::cache
