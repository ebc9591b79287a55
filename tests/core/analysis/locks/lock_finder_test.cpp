#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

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

TEST(Locks, ASpinLockHasItsFiguresAndItsContenders) {
  const Result result = run({.body = take("%in") + kCount + give("%in"), .blocks = 3, .threads = 64});
  const report::Lock lock = only_lock(result);
  EXPECT_EQ(result.out.at(0), 192U);
  EXPECT_EQ(std::tuple(lock.buffer, name_of(lock.kind), name_of(lock.owner), lock.line),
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
    return name_of(lock.kind);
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
            report::LockOwner::block);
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
  EXPECT_NEAR(static_cast<double>(lock.failed_attempts), result[report::counter::kAtomicRequests], 24);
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

}  // namespace
}  // namespace warpglass::testing
