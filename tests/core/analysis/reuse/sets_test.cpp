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

TEST(Sets, ConflictMissesAreCountedBySetTimeAndSm) {
  const report::Sets sets = run(sweep(5, 8, 3)).kernel().sets->l1;
  EXPECT_THAT(*sets.conflicts, ElementsAre(10, 0, 0, 0, 0, 0, 0, 0));
  for (const report::Heatmap* map : {&sets.by_time, &sets.by_sm})
    EXPECT_EQ(std::reduce(map->conflicts->at(0).begin(), map->conflicts->at(0).end()), 10U);
  EXPECT_TRUE(run(sweep(4, 8, 3)).kernel().sets->l1.conflicts.value().empty());
}

}  // namespace
}  // namespace warpglass::testing
