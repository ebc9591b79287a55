#include "core/analysis/reuse/set_tally.h"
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

TEST(Sets, L2CountsPastSixteenBits) {
  constexpr uint64_t kAccesses = 300'000;
  analysis::SetTally tally({.sets = 1024, .ways = 16}, 2);
  std::vector<events::L2Access> accesses(100);
  std::vector<uint32_t> groups(accesses.size());
  for (uint64_t time = 0; time < kAccesses;) {
    for (events::L2Access& access : accesses) {
      access = {{.time = time}, {.set = 9, .missed = static_cast<events::SectorMask>(time % 3)}, 0, 1};
      ++time;
    }
    tally.add(accesses, groups.data());
  }
  tally.settle();
  const report::Sets sets = tally.finish(kAccesses);
  EXPECT_EQ(groups.back(), 2U);
  EXPECT_EQ(sets.accesses[9], kAccesses);
  EXPECT_EQ(sets.misses[9], kAccesses / 3 * 2);
  EXPECT_THAT(sets.by_sm.accesses[2], ElementsAre(0, kAccesses));
  EXPECT_THAT(sets.by_sm.misses[2], ElementsAre(0, kAccesses / 3 * 2));
  EXPECT_EQ(std::reduce(sets.by_time.accesses[2].begin(), sets.by_time.accesses[2].end()), kAccesses);
}

}  // namespace
}  // namespace warpglass::testing
