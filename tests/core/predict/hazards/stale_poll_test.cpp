#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

/// Block 0 raises a flag before block 1 comes to wait for it.
std::vector<report::Finding> hazards_of_wait(const std::string& wait) {
  return hazards_of({.body = R"(
    setp.eq.u32 %p0, %id, 0; @%p0 atom.global.exch.b32 %r0, [%in], 1; @%p0 ret;
    nanosleep.u32 20000;
  )" + wait,
                     .blocks = 2,
                     .threads = 1});
}

std::string loop_on(const std::string& load, const std::string& also = "", const std::string& test = "eq") {
  return "wait: " + also + load + ".u32 %r1, [%in]; setp." + test + ".u32 %p1, %r1, 0; @%p1 bra wait;";
}

TEST(StalePoll, IsFoundThoughTheWaitNeverSpins) {
  const std::vector<report::Finding> found = hazards_of_wait(loop_on("ld.global.cg"));
  ASSERT_THAT(found, ElementsAre(is(Rule::stale_poll, "ptxas")));
  const std::vector<report::HazardAccess>& accesses = found[0].accesses.value();
  EXPECT_EQ(std::tuple(accesses.at(0).thread, accesses.at(1).thread, accesses.at(1).action),
            std::tuple(0U, 1U, "polls in+0"));
}

TEST(StalePoll, ABackOffDoesNotEndIt) {
  EXPECT_THAT(
      hazards_of_wait("mov.u32 %r2, 8;" + loop_on("ld.global", "nanosleep.u32 %r2; add.u32 %r2, %r2, 8;")),
      ElementsAre(is(Rule::stale_poll)));
}

TEST(StalePoll, NvccMayHaveHoistedTheLoad) {
  EXPECT_THAT(
      hazards_of_wait(
          "ld.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 0; @%p1 bra never; ret; never: bra never;"),
      ElementsAre(is(Rule::stale_poll, "has moved")));
}

TEST(StalePoll, ABarrierKeepsTheLoadInTheLoopButNotOutOfL1) {
  EXPECT_THAT(hazards_of_wait(loop_on("ld.global", kBarrier)), ElementsAre(is(Rule::stale_poll, "L1")));
  EXPECT_THAT(hazards_of_wait(loop_on("ld.global.cg", kBarrier)), IsEmpty());
  EXPECT_THAT(hazards_of_wait(loop_on("ld.global", "membar.gl;")), IsEmpty());
}

TEST(StalePoll, StrongLoadsAreNotStale) {
  EXPECT_THAT(hazards_of_wait(loop_on("ld.volatile.global")), IsEmpty());
  EXPECT_THAT(hazards_of_wait(loop_on("ld.acquire.gpu.global")), IsEmpty());
}

TEST(StalePoll, IsFoundBehindAFailedAttemptOnALock) {
  EXPECT_THAT(hazards_of({.body = R"(
    take: atom.global.cas.b32 %r0, [%in], 0, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra held;
  )" + loop_on("ld.global.cg", "", "ne") +
                                  "bra take;\nheld: atom.global.exch.b32 %r2, [%in], 0;",
                          .blocks = 2,
                          .threads = 1}),
              ::testing::Contains(is(Rule::stale_poll)));
}

TEST(StalePoll, IsFoundWhereNoThreadWritesTheWord) {
  const Result result = run({.body = loop_on("ld.global"),
                             .blocks = 8,
                             .threads = 1,
                             .options = {.threads = 1, .step_budget = 20'000}});
  EXPECT_THAT(hazards_in(result.kernel()), ElementsAre(is(Rule::stale_poll)));
}

TEST(StalePoll, ASearchIsNoPoll) {
  EXPECT_THAT(hazards_of_wait("mov.u64 %d0, %in; next: ld.global.u32 %r1, [%d0]; add.u64 %d0, %d0, 4; "
                              "setp.ne.u32 %p1, %r1, 0; @%p1 bra next;"),
              IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
