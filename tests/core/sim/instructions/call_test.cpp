#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::HasSubstr;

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

TEST(Calls, ThroughAPointerDivergeAndReconverge) {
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

}  // namespace
}  // namespace warpglass::testing
