#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

TEST(Coalescing, TheDegreeIsTheShareOfLanesInTheWindow) {
  const report::Coalescing strided = *run(strided_load(32)).kernel().coalescing;
  EXPECT_DOUBLE_EQ(strided.degree_pct, 12.5);
  EXPECT_DOUBLE_EQ(strided.used_bytes_pct, 12.5);
  EXPECT_EQ(strided.strip[8], 1);
  EXPECT_DOUBLE_EQ(run(strided_load(0)).kernel().coalescing->degree_pct, 100);
  EXPECT_DOUBLE_EQ(run(sweep(4, 1, 2000)).kernel().coalescing->degree_pct, 100);
}

}  // namespace
}  // namespace warpglass::testing
