#include "tests/core/analysis/findings/rules_fixture.h"

namespace warpglass::testing {
namespace {

/// Each pass reads 1 MiB, sixteen times the L2, on a line of its own.
report::Kernel passes_over_memory(int passes) {
  std::string body;
  for (int pass = 0; pass < passes; ++pass) {
    body += repeated(
        "mad.lo.u32 %r0, %r15, 4096, %id; mad.wide.u32 %d0, %r0, 16, %in; ld.global.v4.u32 {%r1, %r2, %r3, "
        "%r4}, [%d0]; add.u32 %r5, %r5, %r1;",
        16, fmt::format("PASS{}", pass));
  }
  return on_two_sms({.body = body + "st.global.u32 [%own], %r5;",
                     .blocks = 4,
                     .threads = 1024,
                     .settings = {{"l2.kib", "64"}, {"dram.bytes_per_cycle", "8"}}});
}

TEST(WorkingSet, RereadsFromFarBeyondL2AreOneFindingThatSavesAllPassesButOne) {
  const report::Kernel kernel = passes_over_memory(3);
  ASSERT_THAT(rules_of(kernel), ::testing::ElementsAre("working_set"));
  const report::Finding finding = findings_of(kernel)[0];
  EXPECT_THAT(finding.message, ::testing::HasSubstr("The same happens at line"));
  EXPECT_NEAR(finding.saving_ns.value_or(0) / kernel.counters.at(kDuration), 2.0 / 3, 0.1);
  EXPECT_THAT(rules_of(passes_over_memory(1)), ::testing::IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
