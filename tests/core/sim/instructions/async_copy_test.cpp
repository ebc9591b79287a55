#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

TEST(AsyncCopies, MoveBytesAndFillWithZeros) {
  const Result result = run({.body = R"(
    mov.u32 %r0, tile; mad.lo.u32 %r0, %id, 16, %r0; mad.wide.u32 %d0, %id, 16, %in; st.shared.u64 [%r0+8], 77;
    setp.lt.u32 %p0, %id, 16; selp.u32 %r1, 16, 0, %p0;
    cp.async.cg.shared.global [%r0], [%d0], 16, %r1; cp.async.commit_group; cp.async.wait_group 0;
    ld.shared.u64 %d1, [%r0+8]; st.global.u64 [%own], %d1;)",
                             .declarations = kTile,
                             .in = table(32, [](uint32_t i) { return i; }),
                             .in_bytes = 256});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id < 16 ? 2 * id + 1 : 0; }));
  EXPECT_EQ(result[kLoadSectors], 8);
  EXPECT_EQ(result[kAsyncCopies], 1);
  EXPECT_GT(result.kernel().model_cycles, 500U);
}

TEST(AsyncCopies, APartialLaneLeavesTheRequestCoalesced) {
  const Result result = run({.body = R"(
    mov.u32 %r0, tile; mad.lo.u32 %r0, %id, 16, %r0; mad.wide.u32 %d0, %id, 16, %in;
    setp.lt.u32 %p0, %id, 31; selp.u32 %r1, 16, 4, %p0;
    cp.async.cg.shared.global [%r0], [%d0], 16, %r1; cp.async.wait_all;)",
                             .declarations = kTile,
                             .in_bytes = 31 * 16 + 4});
  EXPECT_EQ(result.kernel().status, report::Status::completed);
  EXPECT_EQ(result[kGlobalSectors], 16);
  EXPECT_EQ(result[kIdealGlobalSectors], 16);
}

}  // namespace
}  // namespace warpglass::testing
