#include "tests/core/analysis/findings/rules_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Without the advice that any small grid, or any loop over words, may get.
std::vector<std::string> waste_in(const report::Kernel& kernel) {
  std::vector<std::string> rules = rules_of(kernel);
  std::erase(rules, "low_parallelism");
  std::erase(rules, "narrow_accesses");
  return rules;
}

std::vector<std::string> waste_in(const Snippet& snippet) { return waste_in(on_two_sms(snippet)); }

/// Contiguous loads that hit L1, so that the lines per request decide the time.
Snippet reloaded(int offset) {
  const std::string load =
      fmt::format("mad.wide.u32 %d1, %r15, 128, %d0; ld.global.u64 %d2, [%d1+{}];", offset);
  return {.body = "mad.wide.u32 %d0, %id, 8, %in;" + repeated(load, 64), .blocks = 2, .threads = 1024};
}

/// A load that nothing uses takes no time.
Snippet summed(Snippet sweep) {
  sweep.body.insert(sweep.body.find("add.u32"), "add.u32 %r4, %r4, %r3; ");
  sweep.body += "st.global.u64 [%own], 1;";
  return sweep;
}

TEST(Findings, NameScatteredAndMisalignedAccessButNoBroadcastOrWideLoad) {
  EXPECT_THAT(waste_in(reloaded(0)), IsEmpty());
  EXPECT_THAT(waste_in(strided_load(0)), IsEmpty());
  EXPECT_THAT(waste_in(strided_load(16, 0, "v4.u32 {%r1, %r2, %r3, %r4}")), IsEmpty());
  EXPECT_THAT(waste_in(reloaded(8)), ElementsAre("misaligned"));
  const report::Finding finding = findings_of(run(strided_load(64)).kernel()).at(0);
  EXPECT_EQ(finding.rule, report::Rule::uncoalesced);
  EXPECT_THAT(finding.message, HasSubstr("64 bytes apart"));
  EXPECT_EQ(finding.wasted_bytes, 16U * 28 * 32);
}

TEST(Findings, NameCachesThatAreAlmostEnough) {
  EXPECT_THAT(waste_in(summed(sweep(6, 8, 5))), ElementsAre("set_conflict"));
  EXPECT_THAT(waste_in(summed(sweep(40, 1, 5))), ElementsAre("working_set"));
  EXPECT_THAT(waste_in(summed(sweep(32, 1, 5))), IsEmpty());
}

TEST(Findings, NameDivergenceAndContendedAtomics) {
  EXPECT_THAT(waste_in({.body = "mov.u32 %r0, %id; TURN: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 32; @%p0 "
                                "bra TURN; st.global.u64 [%own], 1;"}),
              ElementsAre("divergence"));
  EXPECT_THAT(waste_in({.body = "red.global.add.f32 [%out], 0f3F800000;", .blocks = 8, .threads = 256}),
              ElementsAre("contended_atomic"));
  EXPECT_THAT(waste_in({.body = "red.global.add.f32 [%own], 0f3F800000;", .blocks = 8, .threads = 256}),
              ::testing::Not(Contains("contended_atomic")));
}

TEST(Findings, LeaveAggregatedAtomicsAloneAndNameBankConflictsOfSharedOnes) {
  EXPECT_THAT(
      waste_in({.body = "mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %r0, 4, %in; red.global.add.u32 [%d0], 1;",
                .blocks = 100}),
      IsEmpty());
  EXPECT_THAT(
      waste_in(
          {.body = "mov.u32 %r0, %laneid; setp.ne.u32 %p0, %r0, 0; @%p0 exit; red.global.add.u32 [%in], 1;",
           .blocks = 100,
           .threads = 256}),
      IsEmpty());
  EXPECT_THAT(waste_in({.body = "shl.b32 %r0, %id, 7; red.shared.add.u32 [%r0], 1;", .shared_bytes = 4096}),
              ElementsAre("bank_conflict"));
}

TEST(Findings, AreRankedBySavingAndOmitWasteThatCostsNoTime) {
  const report::Kernel kernel = predict_example("spmv").kernels.at(0);
  ASSERT_GE(findings_of(kernel).size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(findings_of(kernel), std::greater{}, &report::Finding::saving_ns));

  const std::string scattered = "mad.wide.u32 %d0, %id, 64, %in; st.global.u32 [%d0], 1;";
  const std::string arithmetic = repeated("rem.u32 %r0, %r0, %id;", 2000) + "st.global.u32 [%own], %r0;";
  EXPECT_THAT(waste_in({.body = scattered, .blocks = 2, .threads = 256}), ElementsAre("uncoalesced"));
  EXPECT_THAT(waste_in({.body = scattered + arithmetic, .blocks = 2, .threads = 256}), IsEmpty());
}

TEST(Findings, OfALaunchThatDidNotCompleteAreJudgedByBytes) {
  Snippet snippet = strided_load(64);
  snippet.body += "trap;";
  const report::Kernel kernel = run(snippet).kernel();
  ASSERT_THAT(rules_of(kernel), ElementsAre("uncoalesced"));
  EXPECT_EQ(findings_of(kernel)[0].saving_ns, std::nullopt);
}

TEST(Findings, LeadFromTheNaiveExamplesToTheGoodOnes) {
  EXPECT_THAT(waste_in(predict_example("transpose").kernels.at(0)), ElementsAre("uncoalesced"));
  EXPECT_THAT(waste_in(predict_example("transpose_tiled").kernels.at(0)), ElementsAre("bank_conflict"));
  EXPECT_THAT(waste_in(predict_example("transpose_padded").kernels.at(0)), IsEmpty());
  EXPECT_THAT(waste_in(predict_example("matmul").kernels.at(0)), ElementsAre("shared_memory_reuse"));
  EXPECT_THAT(waste_in(predict_example("matmul_tiled").kernels.at(0)), ElementsAre("register_reuse"));
  EXPECT_THAT(waste_in(predict_example("saxpy").kernels.at(0)), IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
