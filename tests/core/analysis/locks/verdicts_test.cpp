#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

report::Hang hang_of(const Snippet& snippet, report::Status status = report::Status::deadlock) {
  const report::Kernel kernel = run(snippet).kernel();
  EXPECT_EQ(kernel.status, status);
  return kernel.hang.value_or(report::Hang{});
}

const device::Settings kLockstep{{"scheduling", "lockstep"}};

TEST(Verdicts, ASpinLockInsideAWarpDeadlocksInLockstep) {
  const report::Hang hang =
      hang_of({.body = take("%in") + kCount + give("%in"), .blocks = 2, .settings = kLockstep});
  EXPECT_EQ(hang.cause, report::HangCause::reconvergence);
  EXPECT_THAT(hang.lines, ElementsAre(10, 11));
  EXPECT_EQ(hang.waits.at(0).holder, hang.waits.at(1).thread);
  EXPECT_EQ(hang.waits.at(0).others, 62U);
  EXPECT_EQ(hang.waits.at(1).state, report::WaitState::reconvergence);
}

const std::string kCrossed =
    "mad.wide.u32 %d0, %id, 4, %in; xor.b32 %r4, %id, 1; mad.wide.u32 %d1, %r4, 4, %in;\n";

TEST(Verdicts, NameACycleAnExitedOwnerAndALockHeldAtABarrier) {
  const report::Hang cycle =
      hang_of({.body = kCrossed + take("%d0") + take("%d1", "B") + give("%d1") + give("%d0"),
               .blocks = 2,
               .threads = 1});
  EXPECT_EQ(cycle.cause, report::HangCause::lock_cycle);
  EXPECT_THAT(cycle.message, AllOf(HasSubstr("in+4, held by thread 1"), HasSubstr("in+0, held by thread 0")));
  EXPECT_EQ(hang_of({.body = take("%in") + take("%in", "B"), .threads = 1}).cause,
            report::HangCause::lock_cycle);
  const report::Hang gone = hang_of({.body = take("%in"), .blocks = 3});
  EXPECT_EQ(gone.cause, report::HangCause::owner_exited);
  EXPECT_EQ(gone.waits.at(1).state, report::WaitState::exited);
  EXPECT_EQ(hang_of({.body = take("%in") + "bar.sync 0;" + give("%in"), .threads = 64}).cause,
            report::HangCause::divergent_barrier);
}

TEST(Verdicts, NameWaitsThatNoLockExplains) {
  const std::string meet =
      "red.global.add.u32 [%in], 1; A: ld.volatile.global.u32 %r0, [%in]; mov.u32 %r1, %nctaid.x; "
      "setp.lt.u32 %p0, %r0, %r1; @%p0 bra A;";
  EXPECT_EQ(run({.body = kOneLane + meet, .blocks = 32, .settings = {{"sm_count", "1"}}}).kernel().status,
            report::Status::completed);
  EXPECT_EQ(hang_of({.body = kOneLane + meet, .blocks = 33, .settings = {{"sm_count", "1"}}}).cause,
            report::HangCause::not_resident);
  EXPECT_EQ(
      hang_of({.body = "ld.global.u32 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; A: @%p0 bra A;", .blocks = 300})
          .cause,
      report::HangCause::never_reread);
  EXPECT_EQ(
      hang_of(
          {.body =
               "A: nanosleep.u32 50; ld.volatile.global.u32 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; @%p0 bra A;",
           .blocks = 3})
          .cause,
      report::HangCause::never_written);
  EXPECT_EQ(hang_of({.body = "A: red.global.add.f32 [%own], 1.0; bra A;", .threads = 1}).cause,
            report::HangCause::endless_loop);
}

TEST(Verdicts, LanesThatBackOffInStepAreALivelock) {
  const std::string polite = kCrossed + R"(
    A: atom.global.cas.b32 %r0, [%d0], 0, 1; atom.global.cas.b32 %r1, [%d1], 0, 1;
    setp.eq.u32 %p0, %r0, 0; @%p0 st.volatile.global.u32 [%d0], 0; setp.ne.u32 %p1, %r1, 0; @%p1 bra A;)";
  EXPECT_EQ(hang_of({.body = polite, .threads = 2, .settings = kLockstep}, report::Status::livelock).cause,
            report::HangCause::livelock);
}

TEST(Verdicts, LongWaitsThatWillEndAreNotAccused) {
  const std::string wait =
      "A: nanosleep.u32 1; ld.volatile.global.u32 %r0, [%in]; setp.lt.u32 %p0, %r0, 20000; @%p0 bra A;";
  const std::string count_in_memory = "setp.eq.u32 %p1, %id, 0; @%p1 red.global.add.u32 [%in], 1;";
  const std::string count_in_register =
      "setp.ne.u32 %p1, %id, 0; @%p1 bra A; B: add.u32 %r5, %r5, 1; setp.lt.u32 %p2, %r5, 600000; @%p2 bra "
      "B; st.global.u32 [%in], %r5;";
  const std::string watch_the_clock = "C: mov.u64 %d0, %clock64; setp.lt.u64 %p0, %d0, 2000000; @%p0 bra C;";
  for (const std::string& body :
       {"A: " + count_in_memory + wait.substr(2), count_in_register + wait, watch_the_clock}) {
    EXPECT_EQ(run({.body = body, .blocks = 2, .threads = 1, .options = {}}).kernel().status,
              report::Status::completed)
        << body;
  }
}

TEST(Verdicts, AWriteWakesThoseThatPollAWordThatOverlapsIt) {
  const Result result = run({.body = kOneLane + R"(
    setp.ne.u32 %p1, %id, 0; @%p1 bra A; nanosleep.u32 9000; st.volatile.global.u8 [%in+5], 1;
    A: ld.volatile.global.u64 %d0, [%in]; setp.eq.u64 %p0, %d0, 0; @%p0 bra A;)",
                             .blocks = 2});
  EXPECT_EQ(result.kernel().status, report::Status::completed);
}

TEST(Verdicts, ASearchWhoseStateIsAllInMemoryIsNotAccused) {
  // A 17-bit counter, a bit to a byte.
  const std::string count = R"(
    NEXT: mov.u64 %d0, digits; add.u64 %d1, %d0, 17;
    CARRY: ld.SPACE.u8 %r0, [%d0]; xor.b32 %r1, %r0, 1; st.SPACE.u8 [%d0], %r1; setp.eq.u32 %p0, %r0, 0; @%p0 bra NEXT;
    add.u64 %d0, %d0, 1; setp.ne.u64 %p1, %d0, %d1; @%p1 bra CARRY;)";
  for (const std::string space : {"local", "shared"}) {
    std::string body = ".SPACE .b8 digits[17];" + count;
    for (size_t at = 0; (at = body.find("SPACE")) != std::string::npos;) body.replace(at, 5, space);
    EXPECT_EQ(run({.body = body, .threads = 1, .options = {}}).kernel().status, report::Status::completed)
        << space;
  }
}

TEST(Verdicts, ABackOffHidesNoHang) {
  const std::string attempt = "A: atom.global.cas.b32 %r1, [%in], 0, 1; setp.eq.u32 %p0, %r1, 0; @%p0 exit;";
  for (const char* pause :
       {"mad.lo.u32 %r2, %r2, 1664525, 1013904223; shr.u32 %r3, %r2, 24; nanosleep.u32 %r3;",
        "mov.u32 %r2, %clock; B: mov.u32 %r3, %clock; sub.u32 %r3, %r3, %r2; setp.lt.u32 %p1, %r3, 40; @%p1 "
        "bra B;"}) {
    EXPECT_EQ(hang_of({.body = kOneLane + attempt + pause + "bra A;", .blocks = 2}).cause,
              report::HangCause::owner_exited)
        << pause;
  }
}

TEST(Verdicts, ManySeedsFindAHangThatOneOrderHides) {
  // Block 1 waits for ever unless it comes second.
  Snippet racy{.body = "atom.global.add.u32 %r0, [%in], 1; setp.eq.u32 %p0, %r0, %id; @%p0 exit; A: bra A;",
               .blocks = 2,
               .threads = 1};
  while (run(racy).kernel().status != report::Status::completed) ++racy.options.seed;
  racy.options.seed_count = 40;
  const Result result = run(racy);
  ASSERT_EQ(result.kernel().status, report::Status::deadlock);
  EXPECT_GT(result.kernel().hang->seed, racy.options.seed);
  EXPECT_EQ(result.report.seed, result.kernel().hang->seed);
}

}  // namespace
}  // namespace warpglass::testing
