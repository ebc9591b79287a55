#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <set>

#include "core/base/errors.h"
#include "core/predict/whatif/variant.h"
#include "core/report/json.h"
#include "tests/core/harness/snippet.h"
#include "tests/support/scratch_folder.h"

// Each what-if is laid beside a kernel that was rewritten to make the same change.
namespace warpglass::what_if_test {
namespace {

using namespace report::counter;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Snippet;
using Specs = std::vector<std::string>;

launch::LaunchFile example(const std::string& name) {
  launch::LaunchFile file =
      launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/" + name + ".toml");
  for (launch::LaunchSpec& launch : file.launches) launch.registers = 32;  // so that ptxas is not needed
  return file;
}

Prediction predicted(const launch::LaunchFile& file, const Specs& specs = {}, const Specs& kept = {}) {
  Progress progress;
  return predict(prepare_job(file), {.kept_buffers = kept, .what_ifs = specs, .sample = 1}, progress);
}

report::Kernel last_of(const launch::LaunchFile& file, const Specs& specs = {}) {
  return predicted(file, specs).report.kernels.back();
}

std::string refusal_of(const launch::LaunchFile& file, const Specs& specs, const Specs& kept = {}) {
  try {
    predicted(file, specs, kept);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

/// The counters that follow from addresses alone.
report::Counters counts_of(const report::Kernel& kernel) {
  report::Counters counts;
  for (const char* name : {kLoadRequests, kStoreRequests, kLoadSectors, kStoreSectors, kSharedLoads,
                           kSharedStores, kWavefronts, kDramRead}) {
    counts[name] = kernel.counters.at(name);
  }
  return counts;
}

Snippet with(Snippet snippet, const Specs& specs) {
  snippet.options.what_ifs = specs;
  return snippet;
}

const report::Finding& finding_of(const report::Kernel& kernel, const std::string& rule) {
  const auto found = std::ranges::find(*kernel.findings, rule, &report::Finding::rule);
  if (found == kernel.findings->end()) throw std::runtime_error("no finding of " + rule);
  return *found;
}

launch::LaunchFile small_transpose(const std::string& name) {
  launch::LaunchFile file = example(name);
  file.launches[0].grid = {4, 4, 1};
  file.launches[0].arguments.back() = {"128"};
  return file;
}

TEST(Spec, ABadOneGetsTheValidForms) {
  for (const char* text :
       {"", "soa", "soa:", "soa:agents:0", "soa:agents:-4", "soa:agents:32:1", "pad:tile:128", "pad:tile:x:4",
        "reorder:agents:4", "blocks:tiles", "blocks:rows:2", "tile:4", "soa:nonesuch:32",
        "pad:nonesuch:128:4", "soa:agents:99999999999999999999"}) {
    EXPECT_THAT(refusal_of(example("traffic"), {text}), HasSubstr("pad:ARRAY:ROW_BYTES:EXTRA_BYTES")) << text;
  }
  EXPECT_THAT(refusal_of(example("traffic"), {"soa:agents", "pad:agents:32:4"}),
              HasSubstr("cannot be combined"));
}

TEST(Columns, MatchTheKernelWrittenOnColumns) {
  const report::Kernel changed = last_of(example("traffic"), {"soa:agents"});
  EXPECT_EQ(counts_of(changed), counts_of(last_of(example("traffic_columns"))));
  const report::WhatIf& what_if = changed.what_ifs->front();
  EXPECT_EQ(what_if.spec, "soa:agents:32");
  std::vector<uint32_t> sizes;
  for (const report::RecordField& field : *what_if.fields) sizes.push_back(field.bytes);
  EXPECT_THAT(sizes, ElementsAre(4, 4, 4, 4, 4, 12));
  EXPECT_EQ(what_if.fields->back().loads_pct, 0);
  EXPECT_EQ(what_if.fields->at(0).stores_pct, 0);  // only the launch before writes the tags
  EXPECT_GT(what_if.fields->at(0).loads_pct, what_if.fields->at(3).loads_pct);  // only cars have a top speed
}

TEST(Columns, SplitAVectorAndLeaveOutWhatNothingReads) {
  const Snippet records{
      .body = R"(mad.wide.u32 %d0, %id, 16, %in; ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%d0];
                                   add.u32 %r4, %r0, %r2; st.global.u32 [%own], %r4;)",
      .blocks = 4,
      .threads = 64,
      .in = testing::table(512, [](uint32_t i) { return i * 0x100000001U; }),
      .in_bytes = 4096};
  Snippet columns = records;
  columns.body = R"(mad.wide.u32 %d0, %id, 4, %in; ld.global.u32 %r0, [%d0]; ld.global.u32 %r2, [%d0+2048];
                    add.u32 %r4, %r0, %r2; st.global.u32 [%own], %r4;)";
  const testing::Result changed = run(with(records, {"soa:in"}));
  EXPECT_EQ(counts_of(changed.kernel()), counts_of(run(columns).kernel()));
  EXPECT_EQ(changed.out, run(records).out);
}

TEST(Columns, KeepEachFieldsOwnSize) {
  const Snippet records{.body = R"(mad.wide.u32 %d0, %id, 24, %in; ld.global.u64 %d1, [%d0];
                                   ld.global.u8 %h0, [%d0+9]; ld.global.u16 %h1, [%d0+18];)",
                        .in_bytes = 24 * 32};
  EXPECT_EQ(run(with(records, {"soa:in"}))[kLoadSectors], 8 + 1 + 2);
  EXPECT_THAT(refusal(with(records, {"soa:in:12"})), HasSubstr("8 bytes at a time"));
  const Snippet plain{.body = "ld.global.u64 %d0, [%own];"};
  EXPECT_THAT(refusal(with(plain, {"soa:out"})), HasSubstr("give their size"));
  EXPECT_THAT(refusal(with(plain, {"soa:in:8"})), HasSubstr("no launch accesses"));
}

TEST(Columns, WorkOnAnAutoBuffer) {
  launch::LaunchFile file = example("traffic");
  file.buffers.back() = {.name = "agents", .is_auto = true};
  EXPECT_EQ(counts_of(last_of(file, {"soa:agents"})), counts_of(last_of(example("traffic_columns"))));
}

TEST(Padding, MatchesThePaddedTile) {
  const report::Kernel changed = last_of(small_transpose("transpose_tiled"), {"pad:tile:128:4"});
  const report::Kernel rewritten = last_of(small_transpose("transpose_padded"));
  EXPECT_EQ(counts_of(changed), counts_of(rewritten));
  EXPECT_EQ(changed.occupancy->shared_bytes, rewritten.occupancy->shared_bytes);
  EXPECT_THAT(refusal_of(small_transpose("transpose_tiled"), {"pad:tile:128:2"}), HasSubstr("misaligned"));
}

/// Each lane goes to its own row of `first`, and to its own word of `second`.
Snippet two_arrays(uint32_t pitch, const std::string& loads) {
  return {.body = fmt::format(R"(mov.u32 %r0, first; mad.lo.u32 %r1, %id, {}, %r0; {}
                                 mov.u32 %r2, second; mad.lo.u32 %r3, %id, 8, %r2; st.shared.u64 [%r3], %own;
                                 add.u32 %r6, %r4, %r5; st.global.u32 [%own], %r6;)",
                              pitch, loads),
          .declarations =
              fmt::format(".shared .align 16 .b8 first[{}]; .shared .align 16 .b8 second[256];", 32 * pitch)};
}

TEST(Padding, SplitsAVectorThatItMisalignsAndLeavesOtherArraysAlone) {
  const Snippet wide = two_arrays(128, "ld.shared.v2.u32 {%r4, %r5}, [%r1];");
  const report::Kernel split = run(with(wide, {"pad:first:128:4"})).kernel();
  EXPECT_EQ(
      counts_of(split),
      counts_of(run(two_arrays(132, "ld.shared.u32 %r4, [%r1]; ld.shared.u32 %r5, [%r1+4];")).kernel()));
  EXPECT_EQ(counts_of(run(with(wide, {"pad:first:128:8"})).kernel()),
            counts_of(run(two_arrays(136, "ld.shared.v2.u32 {%r4, %r5}, [%r1];")).kernel()));
  std::set<std::string> arrays;
  for (const report::Line& line : split.lines) {
    for (const report::Access& access : line.accesses) arrays.insert(access.buffer);
  }
  EXPECT_THAT(arrays, ElementsAre("first", "out", "second"));
}

TEST(Padding, MatchesABufferWithALongerPitch) {
  const auto rows = [](uint32_t pitch) {
    return Snippet{.body = fmt::format(R"(mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %first, {}, %in;
                                          mad.wide.u32 %d1, %r0, 4, %d0; ld.global.u32 %r1, [%d1];
                                          ld.global.u64 %d2, [%own];)",
                                       pitch),
                   .blocks = 64,
                   .in_bytes = 64 * pitch};
  };
  const report::Kernel changed = run(with(rows(132), {"pad:in:132:28"})).kernel();
  const report::Kernel rewritten = run(rows(160)).kernel();
  EXPECT_EQ(changed.counters, rewritten.counters);
  EXPECT_EQ(changed.sets->l2.accesses, rewritten.sets->l2.accesses);
  EXPECT_LT(changed.counters.at(kLoadSectors), run(rows(132))[kLoadSectors]);

  Snippet too_few = with(rows(132), {"pad:in:132:28"});
  too_few.in_bytes -= 132;
  EXPECT_EQ(run(too_few).kernel().status, report::Status::fault);
}

TEST(Reordering, MatchesTheKernelThatLoadsItsJob) {
  const Prediction changed =
      predicted(example("traffic_columns"), {"reorder:kind"}, {"job_order", "progress"});
  const Prediction rewritten = predicted(example("traffic_grouped"), {}, {"jobs", "progress"});
  EXPECT_EQ(changed.kept_buffers.at("job_order"), rewritten.kept_buffers.at("jobs"));
  EXPECT_EQ(changed.kept_buffers.at("progress"), rewritten.kept_buffers.at("progress"));
  const report::Kernel& kernel = changed.report.kernels.back();
  for (const char* name : {kLoadRequests, kLoadSectors, kStoreSectors, kActiveLanes, kDivergentBranches})
    EXPECT_EQ(kernel.counters.at(name), rewritten.report.kernels.back().counters.at(name)) << name;
  EXPECT_EQ(kernel.what_ifs->front().groups->front().threads, 4096);
  EXPECT_FALSE(changed.report.kernels.front().what_ifs);

  const report::Kernel both = last_of(example("traffic"), {"soa:agents", "reorder:agents"});
  for (const char* name : {kLoadSectors, kStoreSectors, kActiveLanes})
    EXPECT_EQ(both.counters.at(name), kernel.counters.at(name)) << name;
}

Snippet dispatch(const std::string& more = "") {
  return {
      .body =
          R"(setp.ge.u32 %p1, %id, 90; @%p1 bra done; mad.wide.u32 %d0, %id, 8, %in; ld.global.u64 %d1, [%d0];
                     setp.eq.u64 %p0, %d1, 7; @%p0 bra done; st.global.u32 [%own], %id; done: )" +
          more,
      .declarations = ".shared .b32 word;",
      .blocks = 2,
      .threads = 50,
      .in = testing::table(90, [](uint32_t i) { return i % 3 == 0 ? 7 : 9; })};
}

TEST(Reordering, PadsEachGroupToWholeWarpsAndKeepsTheResult) {
  const testing::Result changed = run(with(dispatch(), {"reorder:in"}));
  EXPECT_EQ(changed.out, run(dispatch()).out);
  EXPECT_EQ(changed[kStoreRequests], 2);
  std::vector<std::pair<int64_t, uint64_t>> groups;
  for (const report::TagGroup& group : *changed.kernel().what_ifs->front().groups)
    groups.emplace_back(group.tag.value_or(-1), group.threads);
  EXPECT_THAT(groups, ElementsAre(std::pair(7, 30), std::pair(9, 60), std::pair(-1, 10)));
}

TEST(Reordering, IsRefusedWhereThreadsWorkTogether) {
  EXPECT_THAT(refusal(with(dispatch("bar.sync 0;"), {"reorder:in"})), HasSubstr("barrier"));
  EXPECT_THAT(refusal(with(dispatch("shfl.sync.down.b32 %r0, %id, 1, 31, -1;"), {"reorder:in"})),
              HasSubstr("shuffle"));
  EXPECT_THAT(refusal(with(dispatch("st.shared.u32 [word], %id;"), {"reorder:in"})), HasSubstr("'word'"));
  EXPECT_THAT(refusal(with(dispatch(), {"reorder:out"})), HasSubstr("no kernel loads a tag"));
  EXPECT_THAT(refusal_of(example("spmv"), {"reorder:starts"}), HasSubstr("no type tags"));
}

TEST(Fusion, MatchesTheFusedKernelWhateverTheBlocks) {
  launch::LaunchFile by_hand = example("maps");
  by_hand.launches.pop_back();
  by_hand.launches[0].kernel = "scale_add_and_clamp";
  by_hand.launches[0].arguments = {{"100000"}, {"x"}, {"bias"}, {"y"}, {"3.0"}};
  const Prediction rewritten = predicted(by_hand, {}, {"y"});
  for (const uint32_t block : {256, 64, 1024}) {
    launch::LaunchFile file = example("maps");
    file.launches[0].block = {block, 1, 1};
    const Prediction changed = predicted(file, {"fuse:scaled"}, {"y"});
    ASSERT_EQ(changed.report.kernels.size(), 1);
    EXPECT_EQ(changed.report.kernels[0].name, "scale + add_and_clamp");
    EXPECT_EQ(counts_of(changed.report.kernels[0]), counts_of(rewritten.report.kernels[0]));
    EXPECT_EQ(changed.kept_buffers.at("y"), rewritten.kept_buffers.at("y"));
  }
}

TEST(Fusion, JoinsLongerChains) {
  launch::LaunchFile file = example("maps");
  file.launches.push_back(file.launches[0]);
  file.launches.back().arguments = {{"100000"}, {"y"}, {"x"}, {"0.5"}};
  const Prediction changed = predicted(file, {"fuse:scaled", "fuse:y"}, {"x"});
  ASSERT_EQ(changed.report.kernels.size(), 1);
  EXPECT_EQ(changed.report.kernels[0].counters.at(kGlobalSectors), 3 * 100000 / 8);
  EXPECT_EQ(changed.kept_buffers.at("x"), predicted(file, {}, {"x"}).kept_buffers.at("x"));
}

TEST(Fusion, IsRefusedWhereItWouldChangeTheResult) {
  const auto with_second = [](const std::vector<launch::Argument>& arguments) {
    launch::LaunchFile file = example("maps");
    file.launches[1].arguments = arguments;
    return file;
  };
  EXPECT_THAT(refusal_of(with_second({{"99999"}, {"scaled+4"}, {"bias"}, {"y"}}), {"fuse:scaled"}),
              AllOf(HasSubstr("maps.cu:10"), HasSubstr("did not write itself")));
  EXPECT_THAT(refusal_of(with_second({{"99999"}, {"scaled"}, {"bias"}, {"x+4"}}), {"fuse:scaled"}),
              AllOf(HasSubstr("'x'"), HasSubstr("another thread")));
  EXPECT_THAT(refusal_of(example("maps"), {"fuse:x"}), HasSubstr("no launch before it"));
  EXPECT_THAT(refusal_of(example("maps"), {"fuse:y"}), HasSubstr("for the next to read"));
  EXPECT_THAT(refusal_of(example("maps"), {"fuse:scaled"}, {"scaled"}), HasSubstr("never reach memory"));

  launch::LaunchFile read_later = example("maps");
  read_later.launches.insert(read_later.launches.end(), 2, read_later.launches[1]);
  read_later.launches[2].arguments[1] = {"x"};
  EXPECT_THAT(refusal_of(read_later, {"fuse:scaled"}), HasSubstr("launch 4"));

  launch::LaunchFile tiled = small_transpose("transpose_tiled");
  tiled.launches.push_back(tiled.launches[0]);
  std::swap(tiled.launches[1].arguments[0], tiled.launches[1].arguments[1]);
  EXPECT_THAT(refusal_of(tiled, {"fuse:out"}), HasSubstr("barrier"));
}

/// Each block reads a line for its column and a line for its row, from an L2 of few lines.
Job rows_and_columns(const std::string& location, const Dim3& grid, const device::Settings& settings) {
  Job job = job_of(Snippet{.body = location + R"(mov.u32 %r2, %tid.x; mad.wide.u32 %d0, %r2, 4, %in;
                                              mad.wide.u32 %d1, %r0, 128, %d0; ld.global.u32 %r3, [%d1];
                                              mad.wide.u32 %d2, %r1, 128, %d0; ld.global.u32 %r4, [%d2+65536];
                                              add.u32 %r5, %r3, %r4; st.shared.u32 [word], %r5;)",
                           .declarations = ".shared .b32 word;",
                           .settings = settings});
  job.workload.launches[0].grid = grid;
  return job;
}

constexpr const char* kPlainPlace = "mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ctaid.y;";

report::Kernel kernel_of(const Job& job, const Specs& specs = {}) {
  Progress progress;
  return predict(job, {.what_ifs = specs, .sample = 1}, progress).report.kernels.back();
}

TEST(BlockOrder, TilesMatchASwizzledKernel) {
  const device::Settings tiny{{"sm_count", "1"}, {"blocks_per_sm", "1"}, {"l1.sets", "1"}, {"l1.ways", "10"}};
  constexpr const char* kSwizzled = R"(rem.u32 %r6, %first, 16; div.u32 %r7, %first, 16;
      rem.u32 %r8, %r6, 4; rem.u32 %r9, %r7, 8; mad.lo.u32 %r0, %r9, 4, %r8;
      div.u32 %r8, %r6, 4; div.u32 %r9, %r7, 8; mad.lo.u32 %r1, %r9, 4, %r8;)";
  const Job plain = rows_and_columns(kPlainPlace, {32, 8, 1}, tiny);
  const double changed = kernel_of(plain, {"blocks:tiles:4"}).counters.at(kL2Reads);
  EXPECT_EQ(changed, kernel_of(rows_and_columns(kSwizzled, {256, 1, 1}, tiny)).counters.at(kL2Reads));
  EXPECT_LT(changed, kernel_of(plain).counters.at(kL2Reads));
}

TEST(BlockOrder, SharingPutsASquareOfBlocksOnEachSm) {
  for (const uint32_t side : {16, 32}) {  // with the whole matrix, and with that of a corner
    const Job job =
        rows_and_columns(kPlainPlace, {side, side, 1},
                         {{"sm_count", std::to_string(side * side / 16 + 1)}, {"blocks_per_sm", "16"}});
    EXPECT_LT(kernel_of(job, {"blocks:sharing"}).counters.at(kL2Reads),
              0.75 * kernel_of(job).counters.at(kL2Reads));
  }
}

TEST(BlockOrder, StartsEachBlockOnce) {
  for (const Dim3& grid : {Dim3{7, 5, 3}, Dim3{40, 9, 1}, Dim3{2, 2, 1}}) {
    for (const char* spec : {"blocks:tiles:3:2", "blocks:tiles:64", "blocks:sharing"}) {
      const Job job = rows_and_columns(kPlainPlace, grid, {{"sm_count", "3"}});
      const auto order = whatif::variant_of(job, {.what_ifs = {spec}}).launches[0].changes.block_order;
      std::set<uint64_t> started;
      for (uint64_t turn = 0; turn < volume(grid); ++turn) started.insert(order(turn));
      EXPECT_EQ(started.size(), volume(grid)) << spec;
      EXPECT_EQ(*started.rbegin(), volume(grid) - 1) << spec;
    }
  }
}

/// Runs the finding's what-if, and returns the counter that it promised to change.
double outcome_of(const launch::LaunchFile& file, const report::Finding& finding) {
  return last_of(file, with_what_if_of(finding, {}).what_ifs).counters.at(finding.gain->counter);
}

TEST(Advice, GivesAWhatIfAndAGainThatComesTrue) {
  const launch::LaunchFile tiled = small_transpose("transpose_tiled");
  const report::Finding conflict = finding_of(last_of(tiled), "bank_conflict");
  EXPECT_EQ(conflict.what_if, "pad:tile:128:4");
  EXPECT_EQ(outcome_of(tiled, conflict), conflict.gain->after);

  const report::Kernel records = last_of(example("traffic"));
  const auto found = std::ranges::find(*records.findings, "soa:agents:32", &report::Finding::what_if);
  ASSERT_NE(found, records.findings->end());
  const report::Finding& uncoalesced = *found;
  EXPECT_NEAR(outcome_of(example("traffic"), uncoalesced), uncoalesced.gain->after,
              0.15 * uncoalesced.gain->after);

  const report::Finding& divergence = finding_of(records, "divergence");
  EXPECT_EQ(divergence.what_if, "reorder:agents");
  EXPECT_NEAR(outcome_of(example("traffic"), divergence), divergence.gain->after, 1);

  EXPECT_FALSE(finding_of(last_of(small_transpose("transpose")), "uncoalesced").what_if);
}

TEST(Advice, PadsTheRowsOfAShapedBufferToSectors) {
  Job job = job_of(Snippet{.body = R"(mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %first, 132, %in;
                                      mad.wide.u32 %d1, %r0, 4, %d0; ld.global.u32 %r1, [%d1];)",
                           .blocks = 64,
                           .in_bytes = 64 * 132});
  job.workload.buffers[0].shape = {64, 132};
  const report::Finding finding = finding_of(kernel_of(job), "misaligned");
  ASSERT_EQ(finding.what_if, "pad:in:132:28");
  EXPECT_EQ(kernel_of(job, {*finding.what_if}).counters.at(kGlobalSectors), finding.gain->after);
}

TEST(WhatIfs, GiveAnOrdinaryReportOnAnyNumberOfThreads) {
  const Job job = prepare_job(example("traffic"));
  const auto json_on = [&](unsigned threads) {
    Progress progress;
    const Specs specs{"soa:agents", "reorder:agents", "blocks:sharing"};
    return report::to_json(predict(job, {.threads = threads, .what_ifs = specs}, progress).report);
  };
  const std::string json = json_on(1);
  EXPECT_TRUE(json == json_on(3));
  const testing::ScratchFolder folder;
  EXPECT_TRUE(json == report::to_json(report::read_report(folder.write("report.json", json))));
}

}  // namespace
}  // namespace warpglass::what_if_test
