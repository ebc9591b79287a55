#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> rules_of(const report::Kernel& kernel) {
  std::vector<std::string> rules;
  for (const report::Finding& finding : *kernel.findings) rules.push_back(name_of(finding.rule));
  return rules;
}

std::vector<std::string> rules_of(const Snippet& snippet) { return rules_of(run(snippet).kernel()); }

TEST(Findings, NameScatteredAndMisalignedAccessButNoBroadcastOrWideLoad) {
  EXPECT_THAT(rules_of(strided_load(4)), IsEmpty());
  EXPECT_THAT(rules_of(strided_load(0)), IsEmpty());
  EXPECT_THAT(rules_of(strided_load(16, 0, "v4.u32 {%r1, %r2, %r3, %r4}")), IsEmpty());
  EXPECT_THAT(rules_of(strided_load(4, 4)), ElementsAre("misaligned"));
  const report::Finding finding = run(strided_load(64)).kernel().findings->at(0);
  EXPECT_EQ(finding.rule, report::Rule::uncoalesced);
  EXPECT_THAT(finding.message, HasSubstr("64 bytes apart"));
  EXPECT_EQ(finding.wasted_bytes, 16U * 28 * 32);
}

TEST(Findings, NameCachesThatAreAlmostEnough) {
  EXPECT_THAT(rules_of(sweep(6, 8, 5)), ElementsAre("set_conflict"));
  EXPECT_THAT(rules_of(sweep(40, 1, 5)), ElementsAre("working_set"));
  EXPECT_THAT(rules_of(sweep(32, 1, 5)), IsEmpty());
}

TEST(Findings, NameDivergenceAndContendedAtomics) {
  EXPECT_THAT(rules_of({.body = "mov.u32 %r0, %id; TURN: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 32; @%p0 "
                                "bra TURN; st.global.u64 [%own], 1;"}),
              ElementsAre("divergence"));
  EXPECT_THAT(rules_of({.body = "red.global.add.f32 [%out], 0f3F800000;", .blocks = 8, .threads = 256}),
              ElementsAre("contended_atomic"));
  EXPECT_THAT(rules_of({.body = "red.global.add.f32 [%own], 0f3F800000;", .blocks = 8, .threads = 256}),
              ::testing::Not(Contains("contended_atomic")));
}

TEST(Findings, LeaveAggregatedAtomicsAloneAndNameBankConflictsOfSharedOnes) {
  EXPECT_THAT(
      rules_of({.body = "mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %r0, 4, %in; red.global.add.u32 [%d0], 1;",
                .blocks = 100}),
      IsEmpty());
  EXPECT_THAT(
      rules_of(
          {.body = "mov.u32 %r0, %laneid; setp.ne.u32 %p0, %r0, 0; @%p0 exit; red.global.add.u32 [%in], 1;",
           .blocks = 100,
           .threads = 256}),
      IsEmpty());
  EXPECT_THAT(rules_of({.body = "shl.b32 %r0, %id, 7; red.shared.add.u32 [%r0], 1;", .shared_bytes = 4096}),
              ElementsAre("bank_conflict"));
}

TEST(Findings, LeadFromTheNaiveExamplesToTheGoodOnes) {
  EXPECT_THAT(rules_of(predict_example("transpose").kernels.at(0)), ElementsAre("uncoalesced"));
  EXPECT_THAT(rules_of(predict_example("transpose_tiled").kernels.at(0)), ElementsAre("bank_conflict"));
  EXPECT_THAT(rules_of(predict_example("transpose_padded").kernels.at(0)), IsEmpty());
  EXPECT_THAT(rules_of(predict_example("matmul").kernels.at(0)), ElementsAre("shared_memory_reuse"));
  EXPECT_THAT(rules_of(predict_example("matmul_tiled").kernels.at(0)), IsEmpty());
  EXPECT_THAT(rules_of(predict_example("saxpy").kernels.at(0)), IsEmpty());
  EXPECT_THAT(rules_of(predict_example("reduction").kernels.at(0)), IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
