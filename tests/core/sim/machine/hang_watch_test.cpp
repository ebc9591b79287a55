#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Hangs, BarriersThatCannotMeetAreADeadlockAndALongLoopIsUndecided) {
  const Result stuck = run({.body = "shr.u32 %r0, %id, 5; bar.sync %r0;", .threads = 64});
  EXPECT_EQ(stuck.kernel().status, report::Status::deadlock);
  EXPECT_THAT(stuck.kernel().hang->lines, ::testing::ElementsAre(10));
  EXPECT_EQ(run({.body = "A: add.u64 %d0, %d0, 1; setp.ne.u64 %p0, %d0, 0; @%p0 bra A;"}).kernel().status,
            report::Status::undecided);
}

TEST(Hangs, AStopRequestCancels) {
  std::stop_source source;
  source.request_stop();
  Progress progress;
  EXPECT_THROW(predict(job_of({.body = "A: bra A;"}), {}, progress, source.get_token()), Cancelled);
}

}  // namespace
}  // namespace warpglass::testing
