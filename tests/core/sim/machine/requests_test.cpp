#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Each;

TEST(GenericAddresses, OneInstructionCanReachThreeSpaces) {
  const Result result = run({.body = R"(
    .local .align 8 .b8 depot[16];
    mov.u64 %d0, tile; cvta.shared.u64 %d0, %d0; mad.wide.u32 %d0, %id, 8, %d0;
    mov.u64 %d1, depot; cvta.local.u64 %d1, %d1;
    setp.lt.u32 %p0, %id, 8; setp.lt.u32 %p1, %id, 16; selp.b64 %d2, %d0, %d1, %p0; selp.b64 %d2, %d2, %own, %p1;
    cvt.u64.u32 %d3, %id; st.u64 [%d2], %d3; ld.u64 %d4, [%d2];
    isspacep.shared %p2, %d2; @%p2 add.u64 %d4, %d4, 100; st.global.u64 [%own], %d4;)",
                             .declarations = kTile});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id < 8 ? id + 100 : id; }));
  EXPECT_THAT((std::array{result[kSharedLoads], result[kLocalLoadRequests], result[kLoadRequests]}), Each(1));
  EXPECT_EQ(result[kLoadSectors], 4);
}

TEST(LocalMemory, InterleavesLanesSoThatOneIndexIsCoalesced) {
  const auto sectors = [](const std::string& index) {
    return run({.body = ".local .align 4 .b8 depot[128]; mov.u64 %d0, depot; mad.wide.u32 %d0, " + index +
                        ", 4, %d0; st.local.u32 [%d0], 1;"})[kLocalStoreSectors];
  };
  EXPECT_EQ(sectors("5"), 4);
  EXPECT_EQ(sectors("%id"), 32);
}

}  // namespace
}  // namespace warpglass::testing
