#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

/// Only this block lacks the barrier.
Snippet racing_in(uint32_t block, uint32_t blocks) {
  return on_tile(kPut + "setp.eq.u32 %p0, %first, " + std::to_string(block) + "; @%p0 bra skip;\n" +
                     kBarrier + "skip:\n" + kGet,
                 blocks);
}

TEST(CheckedBlocks, IncludeOneOfEachPath) {
  for (const uint32_t block : {0, 777, 999}) {
    const std::vector<report::Finding> found = hazards_of(racing_in(block, 1000));
    ASSERT_THAT(found, ElementsAre(is(Rule::race)));
    EXPECT_EQ(found[0].accesses.value()[0].thread / 64, block);
  }
  EXPECT_THAT(hazards_of(racing_in(1000, 1000)), IsEmpty());
}

TEST(CheckedBlocks, ASampledLaunchIsCheckedToo) {
  Snippet snippet = racing_in(30000, 60000);
  snippet.in_bytes = 1 << 26;
  snippet.options.sample = 0.01;
  const Result result = run(snippet);
  EXPECT_LT(result.kernel().sampled_fraction, 1.0);
  EXPECT_THAT(hazards_in(result.kernel()), ElementsAre(is(Rule::race)));
}

TEST(CheckedBlocks, ARepeatedLaunchKeepsItsFindings) {
  Snippet snippet = racing_in(0, 1);
  snippet.launches = 3;
  for (const report::Kernel& launch : run(snippet).report.kernels)
    EXPECT_THAT(hazards_in(launch), ElementsAre(is(Rule::race)));
}

TEST(CheckedBlocks, GoOnPastAGridBarrier) {
  EXPECT_THAT(hazards_of(on_tile(R"(
    red.global.add.u32 [%out], 1;
    wait: ld.volatile.global.u32 %r3, [%out]; setp.lt.u32 %p0, %r3, 384; @%p0 bra wait;
    st.shared.u32 [%r9], %r1;
    ld.shared.u32 %r2, [%r10];)",
                                 6)),
              ElementsAre(is(Rule::race)));
}

}  // namespace
}  // namespace warpglass::testing
