#include <gtest/gtest.h>

#include <map>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"
#include "tests/core/sim/cache/cache_fixtures.h"

namespace warpglass::cache {
namespace {

TEST(SetIndex, TheHashFillsSetsEvenlyAndScattersStrides) {
  const SetMap set_of({48, 16, SetIndex::hashed});
  std::map<uint32_t, int> in_a_row;
  std::map<uint32_t, int> strided;
  for (uint32_t line = 0; line < 48 * 10; ++line) {
    ++in_a_row[set_of(line)];
    ++strided[set_of(line * 48 * 64)];
  }
  for (uint32_t set = 0; set < 48; ++set) EXPECT_EQ(in_a_row[set], 10);
  EXPECT_GE(strided.size(), 44U);
}

}  // namespace
}  // namespace warpglass::cache
