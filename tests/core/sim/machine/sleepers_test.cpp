#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

struct Form {
  std::string name;
  std::string take;  ///< With "TRY" where an attempt begins.
  std::string give = testing::give("%in");
};

const std::string kSwap = "atom.global.cas.b32 %r1, [%in], 0, 1; setp.ne.u32 %p0, %r1, 0;";
const std::vector<Form> kForms{
    {"swap", "A: TRY" + kSwap + "@%p0 bra A;"},
    {"owner",
     "add.u32 %r3, %id, 1; A: TRY atom.global.cas.b32 %r1, [%in], 0, %r3; setp.ne.u32 %p0, %r1, 0; @%p0 bra "
     "A;",
     "st.volatile.global.u32 [%in], 0;"},
    {"exchange", "A: TRY atom.global.exch.b32 %r1, [%in], 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;"},
    {"test first", "A: TRY ld.volatile.global.u32 %r1, [%in]; setp.ne.u32 %p0, %r1, 0; @%p0 bra A;" + kSwap +
                       "@%p0 bra A;"},
    {"ticket",
     "atom.global.add.u32 %r3, [%in], 1; A: TRY ld.volatile.global.u32 %r1, [%in+4]; setp.gt.s32 %p0, %r3, "
     "%r1; @%p0 bra A;",
     "red.global.add.u32 [%in+4], 1;"},
    {"back-off",
     "mov.u32 %r3, 32; A: TRY" + kSwap +
         "@!%p0 bra IN; nanosleep.u32 %r3; shl.b32 %r3, %r3, 1; min.u32 %r3, %r3, 256; bra A; IN:"},
};

/// A loop that counts its attempts cannot sleep, so it shows what the sleepers stand for.
Result run_form(const Form& form, uint32_t blocks, bool counts_attempts, uint32_t rounds = 1) {
  std::string body = "AGAIN:" + form.take + kCount + form.give +
                     "add.u32 %r7, %r7, 1; setp.lt.u32 %p7, %r7, " + std::to_string(rounds) +
                     "; @%p7 bra AGAIN;";
  body.replace(body.find("TRY"), 3, counts_attempts ? " add.u32 %r8, %r8, 1; " : " ");
  return run({.body = body, .blocks = blocks, .threads = 64, .in = {0}, .options = {}});
}

double ratio_of(uint64_t a, uint64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

TEST(Sleepers, StandForThePollsThatTheySkip) {
  for (const Form& form : kForms) {
    SCOPED_TRACE(form.name);
    const Result slept = run_form(form, 4, false);
    const Result awake = run_form(form, 4, true);
    EXPECT_THAT(slept.kernel().warnings, Contains(HasSubstr("slept")));
    EXPECT_THAT(awake.kernel().warnings, Not(Contains(HasSubstr("slept"))));
    const report::Lock& lock = slept.kernel().locks->at(0);
    const report::Lock& exact = awake.kernel().locks->at(0);
    EXPECT_EQ(lock.acquisitions, 256U);
    EXPECT_NEAR(ratio_of(lock.spans.back().released, exact.spans.back().released), 1, 0.15);
    EXPECT_NEAR(ratio_of(lock.wait_cycles, exact.wait_cycles), 1, 0.15);
    EXPECT_NEAR(ratio_of(lock.failed_attempts, exact.failed_attempts), 1, 0.4);
    EXPECT_NEAR(slept[report::counter::kAtomicRequests] / awake[report::counter::kAtomicRequests], 1, 0.4);
  }
}

// The cache sets count only the requests that were simulated.
TEST(Sleepers, CostLittleForEachAcquisitionHoweverLongTheQueue) {
  for (const Form& form : kForms) {
    for (const uint32_t rounds : {1, 2}) {
      for (const uint32_t blocks : {2, 32}) {
        const report::Kernel kernel = run_form(form, blocks, false, rounds).kernel();
        const uint64_t acquisitions = kernel.locks->at(0).acquisitions;
        EXPECT_EQ(acquisitions, 64 * blocks * rounds);
        // Warps that see the lock free between two polls stay awake.
        const uint64_t most = form.name == "test first" ? 80 : 24;
        const std::vector<uint64_t>& simulated = kernel.sets->l2.accesses;
        EXPECT_LT(std::reduce(simulated.begin(), simulated.end()), most * acquisitions)
            << form.name << rounds;
      }
    }
  }
}

TEST(Sleepers, AWholeBlockSleepsInALoopWithBarriers) {
  const std::string loop = R"(mov.u32 %r9, %tid.x; setp.ne.u32 %p9, %r9, 0;
    A: bar.sync 0; @%p9 bra B; atom.global.cas.b32 %r1, [%in], 0, 1; st.shared.u32 [held], %r1;
    B: bar.sync 0; ld.shared.u32 %r2, [held]; setp.ne.u32 %p0, %r2, 0; @%p0 bra A;
    @%p9 exit; nanosleep.u32 3000;)";
  const Result result = run({.body = loop + kCount + give("%in"),
                             .declarations = ".shared .u32 held;",
                             .blocks = 20,
                             .threads = 64});
  EXPECT_EQ(result.out.at(0), 20U);
  EXPECT_THAT(result.kernel().warnings, Contains(HasSubstr("slept")));
}

TEST(Sleepers, ALoopThatEndsByItselfStaysAwake) {
  const std::string poll = "ld.volatile.global.u32 %r1, [%in]; setp.ne.u32 %p0, %r1, 0; @%p0 exit;";
  const std::string other_warp = R"(setp.ge.u32 %p9, %id, 32;
    A: @%p9 bra B; ld.volatile.global.u32 %r1, [%in]; setp.ne.u32 %p1, %r1, 0; bra C;
    B: add.u32 %r2, %r2, 1; setp.gt.u32 %p1, %r2, 50;
    C: bar.red.or.pred %p0, 0, %p1; @!%p0 bra A;)";
  for (const std::string& body :
       {"A:" + poll + "add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 50; @%p1 bra A;",
        "A:" + poll + "mov.u32 %r2, %clock; setp.lt.u32 %p1, %r2, 20000; @%p1 bra A;", other_warp})
    EXPECT_EQ(run({.body = body, .threads = 64, .in = {0}}).kernel().status, report::Status::completed)
        << body;
}

// Each has failed to take the word before, so only one is woken at first. It then leaves the word alone.
TEST(Sleepers, ThosePassedOverWakeIfTheWordIsNotTaken) {
  const Result result = run({.body = kOneLane + R"(
    setp.ne.u32 %p1, %id, 0; @%p1 bra WAIT; nanosleep.u32 9000; st.volatile.global.u32 [%in], 2; exit;
    WAIT: atom.global.cas.b32 %r1, [%in], 7, 8; setp.eq.u32 %p0, %r1, 7; @%p0 exit;
    A: ld.volatile.global.u32 %r1, [%in]; setp.ne.u32 %p0, %r1, 2; @%p0 bra A;
    setp.eq.u32 %p2, %r1, 3; @%p2 bra WAIT;)",
                             .blocks = 9,
                             .in = {0}});
  EXPECT_EQ(result.kernel().status, report::Status::completed);
}

}  // namespace
}  // namespace warpglass::testing
