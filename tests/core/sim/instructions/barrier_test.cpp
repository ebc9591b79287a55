#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Each;
const std::string kWords = ".shared .align 8 .b8 words[1024];";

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

}  // namespace
}  // namespace warpglass::testing
