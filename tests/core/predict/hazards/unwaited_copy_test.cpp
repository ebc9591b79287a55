#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

const std::string kCopy = "cp.async.ca.shared.global [%r9], [%d9], 4;\n";
const std::string kCommit = "cp.async.commit_group;\n";

TEST(UnwaitedCopy, ABarrierDoesNotWaitForIt) {
  const std::vector<report::Finding> found = hazards_of(on_tile(kCopy + kCommit + kBarrier + kGet));
  ASSERT_THAT(found, ElementsAre(is(Rule::unwaited_copy)));
  EXPECT_THAT(found[0].accesses.value()[0].action, HasSubstr("copy into tile+"));
}

TEST(UnwaitedCopy, AWaitLeavesTheLatestGroupsInFlight) {
  const std::string two = kCopy + kCommit + "cp.async.ca.shared.global [%r9 + 256], [%d9], 4;\n" + kCommit +
                          "cp.async.wait_group 1;\n" + kBarrier;
  EXPECT_THAT(hazards_of(on_tile(two + kGet)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(two + "ld.shared.u32 %r2, [%r9 + 256];")),
              ElementsAre(is(Rule::unwaited_copy)));
}

TEST(UnwaitedCopy, OtherThreadsNeedABarrierAfterTheWait) {
  const std::string wait = "cp.async.wait_all;\n";
  EXPECT_THAT(hazards_of(on_tile(kCopy + wait + "ld.shared.u32 %r2, [%r9];")), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(kCopy + wait + kBarrier + kGet)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(kCopy + kBarrier + wait + kGet)), ::testing::Contains(is(Rule::race)));
}

TEST(UnwaitedCopy, AnMbarrierCanWaitForIt) {
  const std::string start = "setp.eq.u32 %p0, %r8, 0; @%p0 mbarrier.init.shared.b64 [tile + 512], 64;\n" +
                            kBarrier + kCopy + "cp.async.mbarrier.arrive.noinc.shared.b64 [tile + 512];\n";
  const std::string wait =
      "wait: mbarrier.test_wait.parity.shared.b64 %p1, [tile + 512], 0; @!%p1 bra wait;\n";
  EXPECT_THAT(hazards_of(on_tile(start + wait + kGet)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(start + kBarrier + kGet)), ElementsAre(is(Rule::unwaited_copy)));
}

}  // namespace
}  // namespace warpglass::testing
