#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

const std::string kTake =
    "take: atom.global.cas.b32 %r3, [%in], 0, 1; setp.ne.u32 %p0, %r3, 0; @%p0 bra take;\n";
const std::string kDrop = "atom.global.exch.b32 %r4, [%in], 0;\n";
const std::string kFence = "membar.gl;\n";
const std::string kRead = "ld.global.u32 %r2, [%out];\n";
const std::string kWrite = "add.u32 %r2, %r2, 1; st.global.u32 [%out], %r2;\n";

std::vector<report::Finding> hazards_of_blocks(const std::string& body, uint32_t threads = 1) {
  return hazards_of({.body = body, .blocks = 3, .threads = threads});
}

TEST(GuardedData, ALockWithFencesIsEnough) {
  EXPECT_THAT(hazards_of_blocks(kTake + kFence + kRead + kWrite + kFence + kDrop, 8), IsEmpty());
}

TEST(GuardedData, AStoreMayReleaseIt) {
  EXPECT_THAT(
      hazards_of_blocks(kTake + kFence + kRead + kWrite + kFence + "st.volatile.global.u32 [%in], 0;"),
      IsEmpty());
}

TEST(GuardedData, AnAccessOutsideTheLockIsARace) {
  EXPECT_THAT(hazards_of_blocks(kRead + kTake + kFence + kWrite + kFence + kDrop),
              ElementsAre(is(Rule::race, "without it")));
}

TEST(GuardedData, AReleaseNeedsAFenceThatReachesTheNextHolder) {
  const auto unfenced = ::testing::Contains(is(Rule::race, "released with no fence"));
  EXPECT_THAT(hazards_of_blocks(kTake + kFence + kRead + kWrite + kDrop), unfenced);
  EXPECT_THAT(hazards_of_blocks(kTake + kFence + kRead + kWrite + "membar.cta;\n" + kDrop), unfenced);
  EXPECT_THAT(hazards_of_blocks(kTake + kFence + kRead + kWrite + "st.release.gpu.global.u32 [%in], 0;"),
              IsEmpty());
}

TEST(GuardedData, AnAcquisitionNeedsAFenceOnlyBeforeLoadsThroughL1) {
  EXPECT_THAT(hazards_of_blocks(kTake + kRead + kWrite + kFence + kDrop),
              ElementsAre(is(Rule::race, "acquired with no fence")));
  EXPECT_THAT(hazards_of_blocks(kTake + "ld.volatile.global.u32 %r2, [%out];\n" + kWrite + kFence + kDrop),
              IsEmpty());
}

TEST(GuardedData, OneThreadMayHoldTheLockForItsBlock) {
  const auto by_block = [](const std::string& before_release) {
    return hazards_of_blocks("mov.u32 %r8, %tid.x; setp.ne.u32 %p1, %r8, 0; @%p1 bra enter;\n" + kTake +
                                 kFence + R"(
      enter: bar.sync 0; mad.wide.u32 %d0, %r8, 8, %out;
      ld.global.u32 %r2, [%d0]; add.u32 %r2, %r2, 1; st.global.u32 [%d0], %r2;
    )" + before_release + "@%p1 ret;" +
                                 kFence + kDrop,
                             64);
  };
  EXPECT_THAT(by_block(kBarrier), IsEmpty());
  EXPECT_THAT(by_block(""), ::testing::Contains(is(Rule::race)));
}

TEST(GuardedData, ATicketIsALockToo) {
  const std::string take =
      "atom.global.add.u32 %r3, [%in], 1;\nturn: ld.volatile.global.u32 %r4, [%in + 4]; setp.ne.u32 %p0, "
      "%r3, %r4; @%p0 bra turn;\n";
  const std::string drop = "red.global.add.u32 [%in + 4], 1;\n";
  EXPECT_THAT(hazards_of_blocks(take + kFence + kRead + kWrite + kFence + drop), IsEmpty());
  EXPECT_THAT(hazards_of_blocks(take + kFence + kRead + kWrite + drop), ::testing::Contains(is(Rule::race)));
}

TEST(GuardedData, DataThatNoLockGuardsIsLeftAlone) {
  EXPECT_THAT(hazards_of_blocks(kRead + kWrite + kTake + kDrop), IsEmpty());
}

TEST(GuardedData, TheCheckLeavesMemoryAsItWas) {
  const Result result =
      run({.body = kTake + kFence + kRead + kWrite + kFence + kDrop + "red.global.add.u32 [%out + 8], 1;",
           .blocks = 3,
           .threads = 8});
  EXPECT_EQ(std::tuple(result.out[0], result.out[1]), std::tuple(24U, 24U));
}

}  // namespace
}  // namespace warpglass::testing
