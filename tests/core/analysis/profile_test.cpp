#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Each warp reads whole lines, `gap` lines apart, several times over.
Snippet sweep(int lines, int gap, int passes) {
  return {.body = fmt::format(R"(
    and.b32 %r0, %id, 31; mad.wide.u32 %d0, %r0, 4, %in; mov.u32 %r1, 0;
    TURN: rem.u32 %r2, %r1, {}; mad.wide.u32 %d1, %r2, {}, %d0; ld.global.u32 %r3, [%d1];
    add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, {}; @%p0 bra TURN;)",
                              lines, 128 * gap, lines * passes),
          .settings = {{"l1.sets", "8"}, {"l1.ways", "4"}, {"l1.index", "modulo"}}};
}

Snippet strided_load(int stride, int offset = 0, const char* type = "u32 %r1") {
  return {
      .body = fmt::format("mad.wide.u32 %d0, %id, {}, %in; ld.global.{}, [%d0+{}];", stride, type, offset),
      .blocks = 4,
      .threads = 128};
}

std::vector<std::string> rules_of(const report::Kernel& kernel) {
  std::vector<std::string> rules;
  for (const report::Finding& finding : *kernel.findings) rules.push_back(finding.rule);
  return rules;
}

std::vector<std::string> rules_of(const Snippet& snippet) { return rules_of(run(snippet).kernel()); }

std::array<uint64_t, 5> classes_of(const report::SharingClasses& sharing) {
  return {sharing.first_touch, sharing.same_warp, sharing.same_block, sharing.other_block,
          sharing.earlier_kernel};
}

uint64_t total(const std::vector<std::vector<uint64_t>>& cells) {
  return std::accumulate(cells.begin(), cells.end(), uint64_t{0}, [](uint64_t sum, const auto& row) {
    return std::reduce(row.begin(), row.end(), sum);
  });
}

TEST(Misses, AreSplitByCause) {
  const report::MissCauses conflicts = run(sweep(6, 8, 5)).kernel().misses->l1;
  EXPECT_EQ(std::tie(conflicts.compulsory, conflicts.capacity, conflicts.conflict), std::tuple(6, 0, 24));
  const report::MissCauses too_many = run(sweep(64, 1, 5)).kernel().misses->l1;
  EXPECT_EQ(std::tie(too_many.compulsory, too_many.capacity, too_many.conflict), std::tuple(64, 256, 0));
  const report::MissCauses parts =
      run({.body = "ld.global.u32 %r0, [%in]; ld.global.u32 %r0, [%in+32]; ld.global.cg.u32 %r0, [%in];"})
          .kernel()
          .misses->l1;
  EXPECT_EQ(std::tie(parts.compulsory, parts.sector, parts.bypass), std::tuple(1, 1, 1));
}

TEST(Sets, OneLineTooManyThrashesOneSet) {
  const report::Sets sets = run(sweep(33, 1, 5)).kernel().sets->l1;
  EXPECT_THAT(sets.misses, ElementsAre(25, 4, 4, 4, 4, 4, 4, 4));
  EXPECT_EQ(sets.groups[0].buffers[0].name, "in");
  EXPECT_EQ(sets.groups[0].lines[0].accesses, 25U);
}

TEST(Tables, LinesBuffersBinsAndHeatmapsAllAddUpToTheKernel) {
  const report::Kernel kernel = predict_example("matmul").kernels.front();
  const auto sum_over = [](const auto& rows, const char* name) {
    return std::accumulate(rows.begin(), rows.end(), 0.0,
                           [&](double sum, const auto& row) { return sum + row.counters.at(name); });
  };
  for (const char* name : {kLoadRequests, kLoadSectors, kLoadHits, kStoreSectors, kL2Reads, kDramRead}) {
    EXPECT_EQ(sum_over(kernel.lines, name), kernel.counters.at(name)) << name;
    EXPECT_EQ(sum_over(kernel.buffers, name), kernel.counters.at(name)) << name;
  }
  for (const auto& [sets, reuse, misses] : {std::tie(kernel.sets->l1, kernel.reuse->l1, kernel.misses->l1),
                                            std::tie(kernel.sets->l2, kernel.reuse->l2, kernel.misses->l2)}) {
    uint64_t accesses = reuse.cold;
    for (const report::Bin& bin : reuse.bins) accesses += bin.count;
    EXPECT_EQ(total({sets.accesses}), accesses);
    EXPECT_EQ(total(sets.by_time.accesses), accesses);
    EXPECT_EQ(total(sets.by_sm.accesses), accesses);
    EXPECT_EQ(total(sets.by_time.misses),
              misses.compulsory + misses.capacity + misses.conflict + misses.sector + misses.bypass);
  }
  const auto classes = classes_of(*kernel.sharing);
  EXPECT_EQ(std::reduce(classes.begin(), classes.end()), kernel.counters.at(kGlobalSectors));
}

TEST(Sharing, NamesWhoTouchedEachSectorLast) {
  const auto classes = [](uint32_t blocks, uint32_t threads, int passes, uint32_t launches) {
    Snippet snippet = sweep(10, 1, passes);
    std::tie(snippet.blocks, snippet.threads, snippet.launches) = std::tie(blocks, threads, launches);
    return classes_of(*run(snippet).kernel().sharing);
  };
  EXPECT_THAT(classes(1, 32, 3, 1), ElementsAre(40, 80, 0, 0, 0));
  EXPECT_THAT(classes(1, 128, 1, 1), ElementsAre(40, 0, 120, 0, 0));
  EXPECT_THAT(classes(500, 32, 1, 1), ElementsAre(40, 0, 0, 499 * 40, 0));
  EXPECT_THAT(classes(1, 32, 1, 2), ElementsAre(0, 0, 0, 0, 40));
}

TEST(Sharing, PairsBlocksWarpsAndLaunches) {
  Snippet shifted{.body = "mad.wide.u32 %d0, %id, 4, %in; ld.global.u32 %r1, [%d0+4];",
                  .blocks = 3,
                  .threads = 64,
                  .launches = 2};
  const report::Sharing sharing = *run(shifted).kernel().sharing;
  EXPECT_THAT(sharing.block_pairs,
              ElementsAre(report::SharedSectors{0, 1, 1}, report::SharedSectors{1, 2, 1}));
  EXPECT_THAT(sharing.warp_pairs, ElementsAre(report::SharedSectors{0, 1, 1}));
  ASSERT_EQ(sharing.launches.size(), 1U);
  EXPECT_EQ(sharing.launches[0].sectors, 25U);
}

TEST(Coalescing, TheDegreeIsTheShareOfLanesInTheWindow) {
  const report::Coalescing strided = *run(strided_load(32)).kernel().coalescing;
  EXPECT_DOUBLE_EQ(strided.degree_pct, 12.5);
  EXPECT_DOUBLE_EQ(strided.used_bytes_pct, 12.5);
  EXPECT_EQ(strided.strip[8], 1);
  EXPECT_DOUBLE_EQ(run(strided_load(0)).kernel().coalescing->degree_pct, 100);
  EXPECT_DOUBLE_EQ(run(sweep(4, 1, 2000)).kernel().coalescing->degree_pct, 100);
}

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
