#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::ElementsAre;

TEST(Sets, OneLineTooManyThrashesOneSet) {
  const report::Sets sets = run(sweep(33, 1, 5)).kernel().sets->l1;
  EXPECT_THAT(sets.misses, ElementsAre(25, 4, 4, 4, 4, 4, 4, 4));
  EXPECT_EQ(sets.groups[0].buffers[0].name, "in");
  EXPECT_EQ(sets.groups[0].lines[0].accesses, 25U);
}

}  // namespace
}  // namespace warpglass::testing
