#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

Snippet in_two_branches(const std::string& first, const std::string& second) {
  return on_tile("setp.lt.u32 %p0, %r8, 32; @%p0 bra other;\n" + first + "ret;\nother: " + second);
}

TEST(BarrierMismatch, WarpsMeetAtDifferentCalls) {
  const std::vector<report::Finding> found = hazards_of(in_two_branches(kBarrier, kBarrier));
  ASSERT_THAT(found, ElementsAre(is(Rule::barrier_mismatch)));
  EXPECT_NE(found[0].accesses.value().at(0).line, found[0].accesses.value().at(1).line);
}

TEST(BarrierMismatch, NamedBarriersMayDifferButNotInTheirCounts) {
  EXPECT_THAT(hazards_of(in_two_branches("bar.sync 1, 64;\n", "bar.sync 1, 64;\n")), IsEmpty());
  EXPECT_THAT(hazards_in(run(in_two_branches("bar.sync 1, 32;\n", "bar.sync 1, 64;\n")).kernel()),
              ElementsAre(is(Rule::barrier_mismatch, "counts")));
}

TEST(BarrierMismatch, ThreadsMayExitInstead) {
  EXPECT_THAT(hazards_of(in_two_branches(kPut, kBarrier + kGet + kBarrier)), IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
