#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

const report::Finding& finding_of(const report::Kernel& kernel, report::Rule rule) {
  const auto found = std::ranges::find(*kernel.findings, rule, &report::Finding::rule);
  if (found == kernel.findings->end()) throw std::runtime_error("no finding of " + name_of(rule));
  return *found;
}

/// Runs the finding's what-if, and returns the counter that it promised to change.
double outcome_of(const launch::LaunchFile& file, const report::Finding& finding) {
  return last_of(file, with_what_if_of(finding, {}).what_ifs).counters.at(finding.gain->counter);
}

TEST(Advice, GivesAWhatIfAndAGainThatComesTrue) {
  const launch::LaunchFile tiled = small_transpose("transpose_tiled");
  const report::Finding conflict = finding_of(last_of(tiled), report::Rule::bank_conflict);
  EXPECT_EQ(conflict.what_if, "pad:tile:128:4");
  EXPECT_EQ(outcome_of(tiled, conflict), conflict.gain->after);

  const report::Kernel records = last_of(example("traffic"));
  const auto found = std::ranges::find(*records.findings, "soa:agents:32", &report::Finding::what_if);
  ASSERT_NE(found, records.findings->end());
  const report::Finding& uncoalesced = *found;
  EXPECT_NEAR(outcome_of(example("traffic"), uncoalesced), uncoalesced.gain->after,
              0.15 * uncoalesced.gain->after);

  const report::Finding& divergence = finding_of(records, report::Rule::divergence);
  EXPECT_EQ(divergence.what_if, "reorder:agents");
  EXPECT_NEAR(outcome_of(example("traffic"), divergence), divergence.gain->after, 1);

  EXPECT_FALSE(finding_of(last_of(small_transpose("transpose")), report::Rule::uncoalesced).what_if);
}

TEST(Advice, PadsTheRowsOfAShapedBufferToSectors) {
  Job job = job_of(Snippet{.body = R"(mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %first, 132, %in;
                                      mad.wide.u32 %d1, %r0, 4, %d0; mov.u32 %r1, 0;
                                      TURN: st.global.u32 [%d1], %r1;
                                      add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 8; @%p0 bra TURN;)",
                           .blocks = 64,
                           .in_bytes = 64 * 132,
                           .settings = {{"sm_count", "2"}}});
  job.workload.buffers[0].shape = {64, 132};
  const report::Finding finding = finding_of(kernel_of(job), report::Rule::misaligned);
  ASSERT_EQ(finding.what_if, "pad:in:132:28");
  EXPECT_EQ(kernel_of(job, {*finding.what_if}).counters.at(kGlobalSectors), finding.gain->after);
}

}  // namespace
}  // namespace warpglass::what_if_test
