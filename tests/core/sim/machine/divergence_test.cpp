#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

TEST(Divergence, LanesReconvergeAfterABranchOrALoop) {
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
  EXPECT_NE(run(locked).kernel().status, report::Status::completed);
}

}  // namespace
}  // namespace warpglass::testing
