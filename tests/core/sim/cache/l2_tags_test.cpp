#include <gtest/gtest.h>

#include <random>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"
#include "tests/core/sim/cache/cache_fixtures.h"

namespace warpglass::cache {
namespace {

TEST(L2Tags, KeepTheOrderOfUseWithLinesMarkedToGoFirst) {
  std::mt19937 random(4);
  for (const CacheGeometry& geometry : kGeometries) {
    L2Tags tags(geometry);
    NaiveCache naive(geometry.ways);
    const SetMap set_of(geometry);
    for (int step = 0; step < 20'000; ++step) {
      const events::LineId id = random() % (2 * geometry.lines());
      const uint32_t set = set_of(id);
      const bool evicts_first = random() % 4 == 0 && naive.is_full(set);
      const auto taken = tags.take(id, set, evicts_first ? Policy::evict_first : Policy::normal);
      ASSERT_EQ(taken.before == id, std::exchange(naive.use(set, id, evicts_first).valid, 1) != 0);
      ASSERT_EQ(tags.number_of(taken.slot) / geometry.ways, set);
      ASSERT_EQ(tags.find(id, set), taken.slot);
    }
  }
}

}  // namespace
}  // namespace warpglass::cache
