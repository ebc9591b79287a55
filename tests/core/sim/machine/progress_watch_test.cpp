// With no step budget, a launch runs for as long as it makes progress.

#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

/// Each healthy loop below runs for many times the patience.
std::string status_of(Snippet snippet) {
  snippet.options = {.threads = 1, .patience = 100'000};
  return name_of(run(snippet).kernel().status);
}

TEST(Progress, ACountedLoopEndsHoweverManyWarpsRunIt) {
  const std::string loop = "A: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 20000; @%p0 bra A;";
  EXPECT_EQ(status_of({.body = loop, .blocks = 8, .threads = 256}), "completed");
}

TEST(Progress, ALoopAroundACallThatRepeatsItselfEnds) {
  EXPECT_EQ(
      status_of({.body = "A: call sum, (%in); add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 5000; @%p0 bra A;",
                 .declarations = R"(.func sum(.reg .b64 at) { .reg .b32 n, v; .reg .pred more; mov.b32 n, 0;
                         B: ld.global.u32 v, [at]; add.u32 n, n, 1; setp.lt.u32 more, n, 100; @more bra B; ret; })"}),
      "completed");
}

TEST(Progress, AQueueOfWorkIsEmptied) {
  const auto queue = [](const std::string& work) {
    return "NEXT: atom.global.add.u32 %r0, [%in], 1; setp.ge.u32 %p0, %r0, 30000; @%p0 exit;" + work +
           "bra NEXT;";
  };
  EXPECT_EQ(status_of({.body = queue("mul.lo.u32 %r1, %r0, %r0;"), .threads = 1}), "completed");
  EXPECT_EQ(status_of({.body = queue("st.global.u32 [%own], %r0;"), .threads = 1}), "completed");
  EXPECT_EQ(status_of({.body = queue(
                           "mov.u32 %r1, 0; A: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 9; @%p1 bra A;"),
                       .threads = 1}),
            "completed");
}

TEST(Progress, ASearchThatPollsAFlagFindsItsAnswer) {
  EXPECT_EQ(status_of({.body = R"(A: add.u32 %r0, %r0, 1; setp.eq.u32 %p0, %r0, 200000;
                         @%p0 st.volatile.global.u32 [%in], 1;
                         ld.volatile.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 0; @%p1 bra A;)"}),
            "completed");
}

TEST(Progress, ACounterThatOnlyDecidesWhenToWriteResultsIsNoProgress) {
  EXPECT_EQ(status_of({.body = R"(A: add.u32 %r0, %r0, 1; rem.u32 %r2, %r0, 100; setp.eq.u32 %p0, %r2, 0;
                         @%p0 st.global.u32 [%own], %r0;
                         ld.volatile.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 0; @%p1 bra A;)"}),
            "undecided");
}

TEST(Progress, BlocksWaitForOneThatWorks) {
  EXPECT_EQ(status_of({.body = R"(setp.eq.u32 %p0, %id, 3; @%p0 bra WORK;
                         WAIT: ld.volatile.global.u32 %r1, [%in]; nanosleep.u32 10; setp.eq.u32 %p1, %r1, 0; @%p1 bra WAIT; exit;
                         WORK: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 700000; @%p0 bra WORK;
                         st.volatile.global.u32 [%in], 1;)",
                       .blocks = 4,
                       .threads = 1}),
            "completed");
}

constexpr uint32_t kListNodes = 5000;  // more than a warp's watch can remember

Snippet walk_list(uint32_t after_last) {
  return {
      .body =
          "A: mad.wide.u32 %d0, %r0, 8, %in; ld.global.u32 %r0, [%d0]; setp.ne.u32 %p0, %r0, 0; @%p0 bra A;",
      .blocks = 8,
      .in = table(kListNodes, [&](uint32_t node) { return node + 1 < kListNodes ? node + 1 : after_last; })};
}

TEST(Progress, AListIsWalkedToItsEndButNotAroundARing) {
  EXPECT_EQ(status_of(walk_list(0)), "completed");
  EXPECT_EQ(status_of(walk_list(1)), "undecided");
}

TEST(Progress, AWaitThatCountsItsIterationsIsUndecided) {
  const std::string wait = "A: atom.global.add.u32 %r1, [%in+4], 1; ld.volatile.global.u32 %r0, [%in];";
  const std::string end = "setp.eq.u32 %p0, %r0, 0; @%p0 bra A;";
  const std::string back_off = "mov.u32 %r2, 0; B: add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 9; @%p1 bra B;";
  EXPECT_EQ(status_of({.body = wait + end}), "undecided");
  EXPECT_EQ(status_of({.body = wait + back_off + end}), "undecided");
}

}  // namespace
}  // namespace warpglass::testing
