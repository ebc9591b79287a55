#include "core/report/document/lock_text.h"
#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// "in+4 bit 2: bit x6" for each lock of 12 blocks of one thread.
std::vector<std::string> locks_in(const std::string& body, std::vector<uint64_t> in = {0}) {
  const report::Kernel kernel = run({.body = body, .blocks = 12, .threads = 1, .in = std::move(in)}).kernel();
  EXPECT_EQ(kernel.status, report::Status::completed);
  std::vector<std::string> found;
  for (const report::Lock& lock : *kernel.locks) {
    EXPECT_GT(lock.failed_attempts, 0U);
    EXPECT_FALSE(kernel.signal_waits && lock.kind != report::LockKind::queue);
    found.push_back(report::lock_name(lock) + ": " + name_of(lock.kind) + " x" +
                    std::to_string(lock.acquisitions));
  }
  return found;
}

const std::string kWork = "nanosleep.u32 900;";

TEST(LockKinds, ALaneStealsByExchange) {
  const report::Lock lock = run({.body = R"(add.u32 %r3, %id, 1; setp.eq.u32 %p1, %id, 1;
    @%p1 atom.global.cas.b32 %r1, [%in], 0, %r3; bar.warp.sync 3; @%p1 exit;
    atom.global.cas.b32 %r1, [%in], 0, %r3; setp.le.u32 %p0, %r1, %r3; @%p0 exit;
    atom.global.exch.b32 %r2, [%in], %r3;)" +
                                         give("%in"),
                                 .threads = 2})
                                .kernel()
                                .locks->at(0);
  EXPECT_EQ(std::tie(lock.acquisitions, lock.steals), std::tuple(2, 1));
}

TEST(LockKinds, AWordIsReleasedWithNewContentsOrItsNextVersion) {
  const auto slot = [](const std::string& is_held, const std::string& mark, const std::string& next) {
    return "A: ld.volatile.global.u32 %r1, [%in];" + is_held + "@%p0 bra A;" + mark +
           "atom.global.cas.b32 %r3, [%in], %r1, %r2; setp.ne.u32 %p0, %r3, %r1; @%p0 bra A;" + kWork + next +
           "st.volatile.global.u32 [%in], %r1;";
  };
  EXPECT_THAT(locks_in(slot("setp.eq.u32 %p0, %r1, -2;", "mov.u32 %r2, -2;", "add.u32 %r1, %r1, 1;")),
              ElementsAre("in+0: compare_and_swap x12"));
  EXPECT_THAT(locks_in(slot("and.b32 %r4, %r1, 1; setp.ne.u32 %p0, %r4, 0;", "add.u32 %r2, %r1, 1;",
                            "add.u32 %r1, %r1, 2;")),
              ElementsAre("in+0: compare_and_swap x12"));
}

TEST(LockKinds, EachBitOfAWordIsALockButABitmapIsNone) {
  const std::string set =
      "and.b32 %r3, %id, 1; shl.b32 %r3, 4, %r3; A: atom.global.or.b32 %r1, [%in], %r3; and.b32 %r1, %r1, "
      "%r3; setp.ne.u32 %p0, %r1, 0;";
  EXPECT_THAT(locks_in(set + "@%p0 bra A;" + kWork + "not.b32 %r3, %r3; red.global.and.b32 [%in], %r3;"),
              ElementsAre("in+0 bit 2: bit x6", "in+0 bit 3: bit x6"));
  EXPECT_THAT(locks_in(set + "@%p0 exit; st.global.u32 [%own], 1;"), IsEmpty());
}

TEST(LockKinds, ArrayAndLinkedQueuesAreOneLockEach) {
  EXPECT_THAT(locks_in(R"(atom.global.add.u32 %r3, [%in], 1; mad.wide.u32 %d0, %r3, 4, %in;
    A: ld.volatile.global.u32 %r1, [%d0+4]; setp.eq.u32 %p0, %r1, 0; @%p0 bra A;)" +
                           kWork + "st.volatile.global.u32 [%d0+4], 0; st.volatile.global.u32 [%d0+8], 1;",
                       {uint64_t{1} << 32}),
              ElementsAre("in+0: queue x12"));
  // MCS. A node has a flag and then its successor's number.
  EXPECT_THAT(locks_in(R"(add.u32 %r3, %id, 1; mad.wide.u32 %d0, %r3, 8, %in; st.volatile.global.u32 [%d0], 1;
    atom.global.exch.b32 %r4, [%in], %r3; setp.eq.u32 %p0, %r4, 0; @%p0 bra IN;
    mad.wide.u32 %d1, %r4, 8, %in; st.volatile.global.u32 [%d1+4], %r3;
    A: ld.volatile.global.u32 %r1, [%d0]; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;
    IN:)" + kWork + R"(atom.global.cas.b32 %r1, [%in], %r3, 0; setp.eq.u32 %p0, %r1, %r3; @%p0 exit;
    B: ld.volatile.global.u32 %r5, [%d0+4]; setp.eq.u32 %p0, %r5, 0; @%p0 bra B;
    mad.wide.u32 %d1, %r5, 8, %in; st.volatile.global.u32 [%d1], 0;)"),
              ElementsAre("in+0: queue x12"));
}

TEST(LockKinds, ReadersShareWhatAWriterHoldsAlone) {
  EXPECT_THAT(locks_in(R"(rem.u32 %r3, %id, 4; setp.eq.u32 %p1, %r3, 3; @%p1 bra W;
    R: atom.global.add.u32 %r1, [%in], 1; setp.lt.u32 %p0, %r1, 1000; @%p0 bra IN;
    red.global.add.u32 [%in], -1; nanosleep.u32 2000; bra R;
    IN:)" + kWork + R"(red.global.add.u32 [%in], -1; exit;
    W: atom.global.cas.b32 %r1, [%in], 0, 1000; setp.ne.u32 %p0, %r1, 0; @%p0 bra W;)" +
                       kWork + "red.global.add.u32 [%in], -1000;"),
              ElementsAre("in+0: reader_writer x12"));
}

TEST(LockKinds, SemaphoresCountEitherWayOrBehindAGuard) {
  EXPECT_THAT(locks_in(R"(A: ld.volatile.global.u32 %r1, [%in]; setp.ge.u32 %p0, %r1, 3; @%p0 bra A;
    add.u32 %r2, %r1, 1; atom.global.cas.b32 %r3, [%in], %r1, %r2; setp.ne.u32 %p0, %r3, %r1; @%p0 bra A;)" +
                       kWork + "red.global.add.u32 [%in], -1;"),
              ElementsAre("in+0: semaphore x12"));
  const std::string guarded =
      "A:" + take("%in") +
      "ld.global.u32 %r4, [%in+4]; setp.ne.u32 %p1, %r4, 0; sub.u32 %r4, %r4, 1; @%p1 st.global.u32 [%in+4], "
      "%r4; membar.gl;" +
      give("%in") + "@%p1 bra IN; nanosleep.u32 9000; bra A; IN: nanosleep.u32 20000;" + take("%in", "B") +
      "ld.global.u32 %r4, [%in+4]; add.u32 %r4, %r4, 1; st.global.u32 [%in+4], %r4; membar.gl;" + give("%in");
  EXPECT_THAT(locks_in(guarded, {uint64_t{3} << 32}), ElementsAre("in+4: semaphore x12"));
}

TEST(LockKinds, AReferenceCountAndABarriersFlagsAreNone) {
  EXPECT_THAT(locks_in("atom.global.add.u32 %r1, [%in], 1; setp.gt.u32 %p0, %r1, 99; @%p0 trap;" + kWork +
                       "red.global.add.u32 [%in], -1;"),
              IsEmpty());
  EXPECT_THAT(locks_in(R"(mad.wide.u32 %d0, %id, 4, %in; atom.global.exch.b32 %r6, [%d0], 1;
    A: ld.volatile.global.u32 %r1, [%d0]; setp.eq.u32 %p0, %r1, 0; @%p0 bra A; st.volatile.global.u32 [%d0], 0;)"),
              IsEmpty());
}

TEST(LockKinds, ALostSignalHasNoOwner) {
  const report::Kernel kernel = run({.body = R"(mul.lo.u32 %r3, %id, 5000; nanosleep.u32 %r3;
    atom.global.exch.b32 %r1, [%in], 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra A; atom.global.exch.b32 %r1, [%in], 5; exit;
    A: atom.global.exch.b32 %r1, [%in], 9; setp.ne.u32 %p0, %r1, 5; @%p0 bra A;)",
                                     .blocks = 2,
                                     .threads = 1})
                                    .kernel();
  EXPECT_EQ(kernel.hang->cause, report::HangCause::never_written);
  EXPECT_THAT(*kernel.locks, IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
