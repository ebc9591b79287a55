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
    const auto [quotient, remainder] = Divisor(value).divide(dividend);
    ASSERT_EQ(quotient, dividend / value);
    ASSERT_EQ(remainder, dividend % value);
  }
}

}  // namespace
}  // namespace warpglass::cache
