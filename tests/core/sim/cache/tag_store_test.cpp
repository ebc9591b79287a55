#include <gtest/gtest.h>

#include <random>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"
#include "tests/core/sim/cache/cache_fixtures.h"

namespace warpglass::cache {
namespace {

TEST(TagStore, KeepsItsOrderWhenItsClockRunsOut) {
  std::mt19937 random(5);
  for (const uint32_t uses_left : {0U, 7U, 100U, 1000U}) {
    TagStore<uint16_t, int> tags({2, 12}, UINT32_MAX - uses_left);
    NaiveCache naive(12);
    for (int step = 0; step < 2000; ++step) {
      const events::LineId id = random() % 40;
      const bool evicts_first = random() % 4 == 0 && naive.is_full(id % 2);
      auto* const found = tags.find(id);
      ASSERT_EQ(found != nullptr, std::exchange(naive.use(id % 2, id, evicts_first).valid, 1) != 0);
      tags.mark_used(found != nullptr ? *found : tags.allocate(id),
                     evicts_first ? Policy::evict_first : Policy::normal);
    }
  }
}

}  // namespace
}  // namespace warpglass::cache
