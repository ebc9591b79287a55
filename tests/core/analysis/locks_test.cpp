#include <gmock/gmock.h>

#include "core/report/json.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kOneLane = "mov.u32 %r9, %tid.x; setp.ne.u32 %p9, %r9, 0; @%p9 exit;\n";
const std::string kCount =
    "ld.volatile.global.u32 %r0, [%out]; add.u32 %r0, %r0, 1; st.volatile.global.u32 [%out], %r0; "
    "membar.gl;\n";

std::string take(const std::string& address, const std::string& label = "SPIN") {
  return label + ": atom.cas.b32 %r1, [" + address + "], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra " + label +
         ";\n";
}
std::string give(const std::string& address) { return "atom.exch.b32 %r2, [" + address + "], 0;\n"; }

report::Lock only_lock(const Result& result) {
  EXPECT_EQ(result.kernel().status, report::Status::completed);
  EXPECT_EQ(result.kernel().locks->size(), 1U);
  return result.kernel().locks->at(0);
}

void expect_one_holder_at_a_time(const report::Lock& lock) {
  uint64_t free_from = 0;
  uint64_t failures = 0;
  for (const report::LockSpan& span : lock.spans) {
    EXPECT_LE(span.requested, span.acquired);
    EXPECT_LT(span.acquired, span.released);
    EXPECT_LE(std::exchange(free_from, span.released), span.acquired);
    failures += span.failed_attempts;
  }
  EXPECT_EQ(lock.spans.size(), lock.acquisitions);
  EXPECT_EQ(failures, lock.failed_attempts);
}

report::Hang hang_of(const Snippet& snippet, const std::string& status = report::Status::deadlock) {
  const report::Kernel kernel = run(snippet).kernel();
  EXPECT_EQ(kernel.status, status);
  return kernel.hang.value_or(report::Hang{});
}

const device::Settings kLockstep{{"scheduling", "lockstep"}};

TEST(Locks, ASpinLockHasItsFiguresAndItsContenders) {
  const Result result = run({.body = take("%in") + kCount + give("%in"), .blocks = 3, .threads = 64});
  const report::Lock lock = only_lock(result);
  EXPECT_EQ(result.out.at(0), 192U);
  EXPECT_EQ(std::tie(lock.buffer, lock.kind, lock.owner, lock.line),
            std::tuple("in", "compare_and_swap", "thread", 10));
  EXPECT_EQ(lock.acquisitions, 192U);
  expect_one_holder_at_a_time(lock);
  const auto [same_warp, same_block, other_block] = lock.contenders;
  EXPECT_GT(std::min({same_warp, same_block, other_block}), 0U);
  EXPECT_EQ(same_warp + same_block + other_block, lock.failed_attempts);
  EXPECT_EQ(lock.longest_queue, 191U);
  EXPECT_THAT(result.kernel().hot_addresses, IsEmpty());
}

TEST(Locks, AreFoundWhateverTakesAndReleasesThem) {
  const auto kind_of = [](const std::string& body, std::vector<uint64_t> in = {0}) {
    const report::Lock lock = only_lock(run({.body = kOneLane + body, .blocks = 12, .in = std::move(in)}));
    EXPECT_EQ(lock.acquisitions, 12U) << body;
    EXPECT_GT(lock.failed_attempts, 0U) << body;
    expect_one_holder_at_a_time(lock);
    return lock.kind;
  };
  EXPECT_EQ(kind_of("A: atom.global.exch.b32 %r1, [%in], 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;" + kCount +
                    "st.global.u32 [%in], 0;"),
            "exchange");
  EXPECT_EQ(kind_of("A: ld.volatile.global.u32 %r1, [%in]; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;"
                    "atom.global.cas.b32 %r1, [%in], 0, 7; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;" +
                    kCount + "st.release.gpu.global.u32 [%in], 0;"),
            "compare_and_swap");
  EXPECT_EQ(kind_of("atom.global.add.u32 %r3, [%in], 1; A: ld.volatile.global.u32 %r1, [%in+4]; setp.ne.u32 "
                    "%p0, %r1, %r3; @%p0 bra A;" +
                    kCount + "red.global.add.u32 [%in+4], 1;"),
            "ticket");
  EXPECT_EQ(kind_of("atom.global.add.u32 %r3, [%in], 65536; shr.u32 %r3, %r3, 16; A: ld.volatile.global.u16 "
                    "%r1, [%in]; setp.ne.u32 %p0, %r1, %r3; @%p0 bra A;" +
                    kCount + "red.global.add.u32 [%in], 1;"),
            "ticket");
  EXPECT_EQ(kind_of("A: atom.global.cas.b32 %r1, [%in], 1, 0; setp.ne.u32 %p0, %r1, 1; @%p0 bra A;" + kCount +
                        "red.global.add.u32 [%in], 1;",
                    {1}),
            "semaphore");
}

TEST(Locks, ACountingSemaphoreHasSeveralHolders) {
  const report::Lock lock = only_lock(run({.body = kOneLane + R"(
    A: ld.volatile.global.u32 %r1, [%in]; setp.eq.u32 %p0, %r1, 0; @%p0 bra A;
    sub.u32 %r2, %r1, 1; atom.global.cas.b32 %r3, [%in], %r1, %r2; setp.ne.u32 %p0, %r3, %r1; @%p0 bra A;
    nanosleep.u32 5000; red.global.add.u32 [%in], 1;)",
                                           .blocks = 9,
                                           .in = {3}}));
  EXPECT_EQ(lock.acquisitions, 9U);
  EXPECT_LT(lock.spans.at(2).acquired, lock.spans.at(0).released);
}

TEST(Locks, ATryLockThatFailsLeavesNoQueue) {
  const report::Lock lock = only_lock(run(
      {.body = "atom.global.cas.b32 %r1, [%in], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 exit;" + give("%in")}));
  EXPECT_EQ(std::tie(lock.acquisitions, lock.failed_attempts, lock.longest_queue), std::tuple(1, 31, 0));
}

TEST(Locks, InSharedMemoryBelongToTheirBlockAndOneHeldOverABarrierToAll) {
  const auto locks =
      *run({.body = take("mutex") + give("mutex"), .declarations = ".shared .u32 mutex;", .blocks = 2})
           .kernel()
           .locks;
  ASSERT_EQ(locks.size(), 2U);
  EXPECT_EQ(std::tie(locks[1].buffer, locks[1].block, locks[1].acquisitions), std::tuple("mutex", 1, 32));
  const std::string first = "mov.u32 %r9, %tid.x; setp.ne.u32 %p9, %r9, 0;";
  EXPECT_EQ(only_lock(run({.body = first + "@%p9 bra IN;" + take("%in") + "IN: bar.sync 0; @%p9 exit;" +
                                   give("%in"),
                           .blocks = 3,
                           .threads = 64}))
                .owner,
            "block");
}

TEST(Locks, RetryLoopsClaimsAndCountersAreNoneButAreHot) {
  const Result maximum = run({.body = R"(ld.volatile.global.u32 %r0, [%out];
    A: setp.ge.u32 %p0, %r0, %id; @%p0 exit; atom.global.cas.b32 %r0, [%out], %r0, %id; bra A;)",
                              .blocks = 4});
  EXPECT_THAT(*maximum.kernel().locks, IsEmpty());
  const Result up_and_down = run({.body = R"(and.b32 %r1, %id, 1; mad.lo.s32 %r1, %r1, -2, 1;
    A: add.u32 %r2, %r0, %r1; mov.u32 %r3, %r0; atom.global.cas.b32 %r0, [%out], %r3, %r2; setp.ne.u32 %p0, %r0, %r3; @%p0 bra A;)"});
  EXPECT_THAT(*up_and_down.kernel().locks, IsEmpty());
  EXPECT_THAT(*run({.body = "atom.global.cas.b32 %r1, [%in], 0, 5; setp.eq.u32 %p0, %r1, 0; @%p0 "
                            "st.global.u32 [%own], 1;"})
                   .kernel()
                   .locks,
              IsEmpty());
  const auto hot = run({.body = "red.global.add.u32 [%in+64], 1; red.global.add.u32 [%own], 1;",
                        .blocks = 5,
                        .options = {}})
                       .kernel()
                       .hot_addresses;
  ASSERT_EQ(hot.size(), 1U);
  EXPECT_EQ(std::tie(hot[0].buffer, hot[0].offset, hot[0].updates), std::tuple("in", 64, 160));
}

TEST(Locks, CanBeDeclaredOrRuledOut) {
  const auto count = [](const std::string& body, bool holds_locks) {
    Job job = job_of({.body = body});
    job.workload.buffers[0].holds_locks = holds_locks;
    Progress progress;
    return predict(job, {}, progress).report.kernels[0].locks->size();
  };
  EXPECT_EQ(count(take("%in") + give("%in"), false), 0U);
  EXPECT_EQ(count(kOneLane + "red.global.add.u32 [%in], 1; red.global.add.u32 [%in], -1;", true), 1U);
}

TEST(Locks, SleepersAreCountedAndTheReportDoesNotDependOnThreads) {
  Snippet slow{.body = kOneLane + take("%in") + "nanosleep.u32 200000;" + give("%in"), .blocks = 8};
  const Result result = run(slow);
  const report::Lock lock = only_lock(result);
  EXPECT_GT(lock.failed_attempts, 20 * result[report::counter::kAtomicRequests]);
  EXPECT_NEAR(static_cast<double>(lock.wait_cycles) / static_cast<double>(lock.failed_attempts), 250, 100);
  EXPECT_THAT(result.kernel().warnings, Contains(HasSubstr("slept")));
  Snippet busy{.body = take("%in") + kCount + give("%in"), .blocks = 16, .threads = 64};
  const std::string alone = report::to_json(run(busy).report);
  busy.options.threads = 3;
  EXPECT_TRUE(report::to_json(run(busy).report) == alone);
}

TEST(Locks, SpansAreCutButFiguresAreNot) {
  const report::Lock lock =
      only_lock(run({.body = take("%in") + give("%in"), .options = {.max_lock_spans = 10}}));
  EXPECT_EQ(std::tuple(lock.spans.size(), lock.spans_cut, lock.acquisitions), std::tuple(10, 22, 32));
}

TEST(Atomics, OnOneAddressQueueInModelTime) {
  const auto cycles = [](const std::string& operation, const std::string& address) {
    return *run({.body = "atom.global." + operation + ".u32 %r0, [" + address +
                         "], 1; st.global.u32 [%own], %r0;",
                 .blocks = 20,
                 .threads = 256})
                .kernel()
                .model_cycles;
  };
  EXPECT_GT(cycles("max", "%in"), 20U * 256 * device::load_device("a100").l2.atomic_cycles);
  EXPECT_LT(cycles("max", "%own"), 2000U);
  EXPECT_LT(cycles("add", "%in"), 2000U) << "ptxas has one lane add for the warp";
}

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
            "divergent_barrier");
}

TEST(Verdicts, NameWaitsThatNoLockExplains) {
  const std::string meet =
      "red.global.add.u32 [%in], 1; A: ld.volatile.global.u32 %r0, [%in]; mov.u32 %r1, %nctaid.x; "
      "setp.lt.u32 %p0, %r0, %r1; @%p0 bra A;";
  EXPECT_EQ(run({.body = kOneLane + meet, .blocks = 32, .settings = {{"sm_count", "1"}}}).kernel().status,
            "completed");
  EXPECT_EQ(hang_of({.body = kOneLane + meet, .blocks = 33, .settings = {{"sm_count", "1"}}}).cause,
            "not_resident");
  EXPECT_EQ(
      hang_of({.body = "ld.global.u32 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; A: @%p0 bra A;", .blocks = 300})
          .cause,
      "never_reread");
  EXPECT_EQ(
      hang_of(
          {.body =
               "A: nanosleep.u32 50; ld.volatile.global.u32 %r0, [%in]; setp.eq.u32 %p0, %r0, 0; @%p0 bra A;",
           .blocks = 3})
          .cause,
      "never_written");
  EXPECT_EQ(hang_of({.body = "A: red.global.add.f32 [%own], 1.0; bra A;", .threads = 1}).cause,
            "endless_loop");
}

TEST(Verdicts, LanesThatBackOffInStepAreALivelock) {
  const std::string polite = kCrossed + R"(
    A: atom.global.cas.b32 %r0, [%d0], 0, 1; atom.global.cas.b32 %r1, [%d1], 0, 1;
    setp.eq.u32 %p0, %r0, 0; @%p0 st.volatile.global.u32 [%d0], 0; setp.ne.u32 %p1, %r1, 0; @%p1 bra A;)";
  EXPECT_EQ(hang_of({.body = polite, .threads = 2, .settings = kLockstep}, "livelock").cause,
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
