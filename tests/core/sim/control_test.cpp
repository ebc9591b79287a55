#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Each;
using ::testing::HasSubstr;

const std::string kWords = ".shared .align 8 .b8 words[1024];";
const std::string kStoreResult = " st.global.u32 [%own], %r0;";

TEST(Divergence, LanesMeetAgainAfterABranchOrALoop) {
  EXPECT_EQ(run({.body = "setp.lt.u32 %p0, %id, 5; @%p0 bra A; mov.u32 %r0, 1; bra B; A: mov.u32 %r0, 2; B:" +
                         kStoreResult})[kStoreRequests],
            1);
  const Result loop =
      run({.body = "mov.u32 %r0, 0; A: add.u32 %r0, %r0, 1; setp.le.u32 %p0, %r0, %id; @%p0 bra A;" +
                   kStoreResult});
  EXPECT_EQ(loop[kStoreRequests], 1);
  EXPECT_EQ(loop[kDivergentBranches], 31);
}

TEST(Divergence, AnEarlyReturnInsideABranchDoesNotKeepTheOthersApart) {
  const Result result = run({.body = R"(
    setp.lt.u32 %p0, %id, 16; @%p0 bra REST; setp.eq.u32 %p1, %id, 20; @%p1 bra END; add.u32 %r0, %id, 1;
    REST: st.global.u32 [%own], %r0; END:)"});
  EXPECT_EQ(result[kStoreRequests], 1);
}

TEST(Divergence, APredicateOfSomeLanesLeavesTheOthersNumbersAlone) {
  // %d1 is last read early in the text, so the later predicates are given its slot.
  const Result result = run({.body = R"(
    add.u64 %d1, %own, 0; bra START;
    STORE: st.global.u32 [%d1], 1; bra END;
    START: setp.lt.u32 %p0, %id, 16; @%p0 bra STORE;
    setp.lt.u32 %p1, %id, 28; setp.lt.u32 %p2, %id, 24; setp.lt.u32 %p3, %id, 22; setp.lt.u32 %p4, %id, 21;
    and.pred %p1, %p1, %p2; and.pred %p1, %p1, %p3; and.pred %p1, %p1, %p4; @%p1 st.global.u32 [%own], 2;
    END: st.global.u32 [%in], 3;)"});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id < 16 ? 1 : id < 21 ? 2 : 0; }));
}

TEST(Divergence, ATableSendsEachLaneToItsLabel) {
  const Result result = run({.body = R"(
    rem.u32 %r1, %id, 3; cases: .branchtargets A, B, C; brx.idx %r1, cases;
    A: mov.u32 %r0, 10; bra END; B: mov.u32 %r0, 11; bra END; C: mov.u32 %r0, 12; END:)" +
                                     kStoreResult});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return 10 + id % 3; }));
  EXPECT_EQ(result[kStoreRequests], 1);
}

TEST(Divergence, TheWinnerOfASpinLockGoesAheadOfLanesThatSpin) {
  Snippet locked{.body = R"(
    SPIN: atom.global.cas.b32 %r1, [%in], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra SPIN;
    ld.volatile.global.u32 %r0, [%out]; add.u32 %r0, %r0, 1; st.volatile.global.u32 [%out], %r0;
    membar.gl; atom.global.exch.b32 %r1, [%in], 0;)",
                 .blocks = 3,
                 .threads = 40};
  EXPECT_EQ(run(locked).out.at(0), 120U);
  locked.settings = {{"scheduling", "lockstep"}};
  locked.options.step_budget = 100'000;
  EXPECT_NE(run(locked).kernel().status, "completed");
}

TEST(Barriers, OrderABlocksWarpsAndForgetThoseThatExit) {
  const Result result = run({.body = R"(
    setp.ge.u32 %p0, %id, 80; @%p0 exit;
    mov.u32 %r1, words; mad.lo.u32 %r2, %id, 4, %r1; st.shared.u32 [%r2], %id; bar.sync 0;
    mad.lo.s32 %r2, %id, -4, %r1; ld.shared.u32 %r0, [%r2+316];)" +
                                     kStoreResult,
                             .declarations = kWords,
                             .threads = 128});
  EXPECT_EQ(result.out, table(128, [](uint32_t id) { return id < 80 ? 79 - id : 0; }));
}

TEST(Barriers, CountVotesAndPairProducersWithConsumers) {
  EXPECT_THAT(
      run({.body = "setp.lt.u32 %p0, %id, 37; bar.red.popc.u32 %r0, 0, %p0;" + kStoreResult, .threads = 100})
          .out,
      Each(37));
  const Result result = run({.body = R"(
    setp.lt.u32 %p0, %id, 32; @%p0 bra TAKE; setp.ge.u32 %p0, %id, 64; @%p0 exit;
    ld.global.u32 %r1, [%in]; st.shared.u32 [words], %r1; bar.arrive 3, 64; exit;
    TAKE: bar.sync 3, 64; ld.shared.u32 %r0, [words];)" +
                                     kStoreResult,
                             .declarations = kWords,
                             .threads = 96,
                             .in = {42}});
  EXPECT_EQ(result.out.at(0), 42U);
}

TEST(Barriers, AnMbarrierHoldsWaitersUntilItsPhaseEnds) {
  const Result result = run({.body = R"(
    setp.eq.u32 %p0, %id, 0; @%p0 mbarrier.init.shared.b64 [words], 64; bar.sync 0;
    setp.ne.u32 %p0, %id, 63; @%p0 bra ARRIVE; ld.global.u32 %r1, [%in]; st.shared.u32 [words+8], %r1;
    ARRIVE: mbarrier.arrive.shared.b64 %d0, [words];
    WAIT: mbarrier.test_wait.shared.b64 %p1, [words], %d0; @!%p1 bra WAIT;
    mbarrier.try_wait.parity.shared.b64 %p1, [words], 1; @%p1 trap;
    ld.shared.u32 %r0, [words+8];)" + kStoreResult,
                             .declarations = kWords,
                             .threads = 64,
                             .in = {42}});
  EXPECT_THAT(result.out, ::testing::AllOf(::testing::SizeIs(64), Each(42)));
  EXPECT_EQ(result.kernel().data_dependent, false);
}

TEST(Hangs, BarriersThatCannotMeetAreADeadlockAndALongLoopIsUndecided) {
  const Result stuck = run({.body = "shr.u32 %r0, %id, 5; bar.sync %r0;", .threads = 64});
  EXPECT_EQ(stuck.kernel().status, "deadlock");
  EXPECT_THAT(stuck.kernel().hang->lines, ::testing::ElementsAre(10));
  EXPECT_EQ(run({.body = "A: add.u64 %d0, %d0, 1; setp.ne.u64 %p0, %d0, 0; @%p0 bra A;"}).kernel().status,
            "undecided");
}

TEST(Hangs, AStopRequestCancels) {
  std::stop_source source;
  source.request_stop();
  Progress progress;
  EXPECT_THROW(predict(job_of({.body = "A: bra A;"}), {}, progress, source.get_token()), Cancelled);
}

TEST(Collectives, ShufflesFollowTheirModeAndSegment) {
  const auto shuffled = [](const std::string& form) {
    return run({.body = "shfl.sync." + form + ", -1;" + kStoreResult}).out;
  };
  EXPECT_EQ(shuffled("down.b32 %r0, %id, 3, 31"),
            table(32, [](uint32_t id) { return id < 29 ? id + 3 : id; }));
  EXPECT_EQ(shuffled("up.b32 %r0|%p0, %id, 2, 0x1800"),
            table(32, [](uint32_t id) { return id % 8 >= 2 ? id - 2 : id; }));
  EXPECT_EQ(shuffled("bfly.b32 %r0, %id, 5, 31"), table(32, [](uint32_t id) { return id ^ 5; }));
  EXPECT_EQ(shuffled("idx.b32 %r0, %id, 1, 0x101F"), table(32, [](uint32_t id) { return id / 16 * 16 + 1; }));
}

TEST(Collectives, VoteMatchAndReduceOverTheirMembers) {
  const auto result = [](const std::string& instruction) {
    return run({.body = "and.b32 %r1, %id, 1; setp.eq.u32 %p0, %r1, 1; setp.lt.u32 %p1, %id, 16; selp.b32 "
                        "%r2, 0xFFFF, 0xFFFF0000, %p1;" +
                        instruction + kStoreResult})
        .out;
  };
  EXPECT_THAT(result("vote.sync.ballot.b32 %r0, !%p0, -1;"), Each(0x55555555));
  EXPECT_THAT(result("vote.sync.uni.pred %p2, %p1, %r2; selp.u32 %r0, 1, 2, %p2;"), Each(1));
  EXPECT_EQ(result("match.any.sync.b32 %r0, %r1, -1;").at(3), 0xAAAAAAAAU);
  EXPECT_EQ(result("redux.sync.add.u32 %r0, %id, %r2;"),
            table(32, [](uint32_t id) { return id < 16 ? 120 : 376; }));
  EXPECT_EQ(result("elect.sync _|%p2, -1; selp.u32 %r0, 1, 0, %p2;"),
            table(32, [](uint32_t id) { return id == 0; }));
  EXPECT_EQ(result("@%p0 activemask.b32 %r0;").at(1), 0xAAAAAAAAU);
}

TEST(Calls, RecursionKeepsEachLanesFrames) {
  const Result result =
      run({.body = "and.b32 %r1, %id, 15; call (%r0), fib, (%r1);" + kStoreResult, .declarations = R"(
    .func (.reg .b32 sum) fib(.reg .b32 n) {
      .reg .pred small; .reg .b32 a, b; .local .align 4 .b8 kept[4];
      mov.b32 sum, n; setp.lt.u32 small, n, 2; @small ret;
      sub.u32 a, n, 1; call (b), fib, (a); st.local.u32 [kept], b;
      sub.u32 a, n, 2; call (b), fib, (a); ld.local.u32 a, [kept]; add.u32 sum, a, b; ret;
    })"});
  constexpr std::array<uint64_t, 16> kFibonacci{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610};
  EXPECT_EQ(result.out, table(32, [&](uint32_t id) { return kFibonacci[id % 16]; }));
  EXPECT_EQ(result[kStoreRequests], 1);
}

TEST(Calls, EndlessRecursionIsAFault) {
  EXPECT_THAT(run({.body = "call deeper;", .declarations = ".func deeper() { call deeper; ret; }"})
                  .kernel()
                  .fault->message,
              HasSubstr("stack"));
}

TEST(Calls, ThroughAPointerPartAndMeetAgain) {
  const Result result = run({.body = R"(
    mov.u64 %d0, twice; mov.u64 %d1, square; setp.lt.u32 %p0, %id, 10; selp.b64 %d0, %d0, %d1, %p0;
    { .param .b32 a; .param .b32 r; st.param.b32 [a], %id; shape: .callprototype (.param .b32 _) _ (.param .b32 _);
      call (r), %d0, (a), shape; ld.param.b32 %r0, [r]; })" +
                                     kStoreResult,
                             .declarations = R"(
    .func (.param .b32 r) twice(.param .b32 a) { .reg .b32 x; ld.param.b32 x, [a]; add.u32 x, x, x; st.param.b32 [r], x; ret; }
    .func (.param .b32 r) square(.param .b32 a) { .reg .b32 x; ld.param.b32 x, [a]; mul.lo.u32 x, x, x; st.param.b32 [r], x; ret; })"});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id < 10 ? 2 * id : id * id; }));
  EXPECT_EQ(result[kStoreRequests], 1);
}

TEST(Calls, AnUndefinedFunctionMattersOnlyIfItIsCalled) {
  Snippet snippet{.body = "setp.eq.u32 %p0, %id, 40; @%p0 call elsewhere;",
                  .declarations = ".extern .func elsewhere();"};
  EXPECT_EQ(refusal(snippet), "");
  snippet.threads = 64;
  EXPECT_THAT(refusal(snippet), HasSubstr("elsewhere"));
}

TEST(Clocks, AdvanceSoThatABackOffEnds) {
  const Result result = run({.body = R"(
    mov.u64 %d0, %globaltimer; WAIT: nanosleep.u32 100; mov.u64 %d1, %globaltimer;
    sub.u64 %d1, %d1, %d0; setp.lt.u64 %p0, %d1, 5000; @%p0 bra WAIT;)"});
  EXPECT_EQ(result.kernel().status, "completed");
  EXPECT_GE(result.kernel().model_cycles, 5000U);
}

TEST(Residency, BlocksWaitForRoom) {
  const auto cycles = [](uint32_t shared_bytes) {
    return *run({.body = "nanosleep.u32 10000; bar.sync 0;",
                 .blocks = 4,
                 .shared_bytes = shared_bytes,
                 .settings = {{"sm_count", "1"}}})
                .kernel()
                .model_cycles;
  };
  EXPECT_EQ(cycles(0) / 10000, 1U);
  EXPECT_EQ(cycles(70'000) / 10000, 2U);
}

}  // namespace
}  // namespace warpglass::testing
