#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

const std::string kLate = "mul.lo.u32 %r3, %id, 2000; nanosleep.u32 %r3;";

TEST(Signals, TheLastToArriveEndsEachWaitAtABarrier) {
  const report::Kernel kernel = run({.body = kLate + R"(red.global.add.u32 [%in], 1;
    A: ld.volatile.global.u32 %r0, [%in]; setp.lt.u32 %p0, %r0, 5; @%p0 bra A;)",
                                     .blocks = 5,
                                     .threads = 1})
                                    .kernel();
  const report::Signal& barrier = kernel.signal_waits.value().at(0);
  EXPECT_EQ(std::tie(barrier.kind, barrier.waits), std::tuple(report::SignalKind::barrier, 4));
  for (const report::SignalSpan& span : barrier.spans) EXPECT_EQ(span.ended_by, 4U);
  EXPECT_NEAR(static_cast<double>(barrier.longest_wait), 8000 * 1.41, 700);
}

TEST(Signals, AConsumerWaitsOnceForEachItem) {
  const report::Kernel kernel = run({.body = R"(setp.eq.u32 %p1, %id, 0; @%p1 bra A;
    P: nanosleep.u32 4000; add.u32 %r2, %r2, 1; st.volatile.global.u32 [%in], %r2; setp.lt.u32 %p0, %r2, 3; @%p0 bra P; exit;
    A: ld.volatile.global.u32 %r0, [%in]; setp.le.u32 %p0, %r0, %r2; @%p0 bra A;
    st.global.u32 [%own], %r2; add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, 3; @%p0 bra A;)",
                                     .blocks = 2,
                                     .threads = 1})
                                    .kernel();
  const report::Signal& flag = kernel.signal_waits.value().at(0);
  EXPECT_EQ(std::tie(flag.kind, flag.waits, flag.spans.at(2).ended_by),
            std::tuple(report::SignalKind::flag, 3, 1));
}

TEST(Signals, AWaitThatNeverEndsIsKept) {
  const report::Kernel kernel =
      run({.body = "A: ld.volatile.global.u32 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; @%p0 bra A;",
           .threads = 1})
          .kernel();
  EXPECT_FALSE(kernel.signal_waits.value().at(0).spans.at(0).ended_by);
}

TEST(Signals, RetriesAndChecksBetweenWorkAreNoWaits) {
  const std::string retry =
      "A: add.u32 %r2, %r0, 3; mov.u32 %r3, %r0; atom.global.cas.b32 %r0, [%in], %r3, %r2; setp.ne.u32 %p0, "
      "%r0, %r3; @%p0 bra A;";
  const std::string check =
      R"(setp.eq.u32 %p1, %id, 0; @%p1 bra A; nanosleep.u32 4000; st.volatile.global.u32 [%in], 1; exit;
    A: red.global.add.u32 [%own], 1; ld.volatile.global.u32 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; @%p0 bra A;)";
  for (const std::string& body : {retry, check})
    EXPECT_FALSE(run({.body = body, .blocks = 9, .threads = 1}).kernel().signal_waits) << body;
}

}  // namespace
}  // namespace warpglass::testing
