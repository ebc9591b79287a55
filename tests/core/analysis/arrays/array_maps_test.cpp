#include <gmock/gmock.h>

#include <numeric>

#include "core/base/errors.h"
#include "core/report/json.h"
#include "tests/core/harness/snippet.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using report::ShapeOrigin;

report::ArrayMap map_named(const report::Kernel& kernel, std::string_view name) {
  for (const report::ArrayMap& map : kernel.arrays.value()) {
    if (map.name == name) return map;
  }
  throw std::out_of_range(std::string(name));
}

uint64_t total_of(const std::vector<uint64_t>& counts) { return std::reduce(counts.begin(), counts.end()); }

/// An example without the shapes that its launch file gives.
report::Kernel shapeless(const std::string& name, const PredictOptions& options = {}) {
  Job job =
      prepare_job(launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/" + name + ".toml"));
  for (launch::Buffer& buffer : job.workload.buffers) buffer.shape.clear();
  job.device = device::load_device("a100", {{"sm_count", "1"}});
  return run(job, options).kernel();
}

TEST(ArrayMaps, TakeTheLengthOfARowFromTheLaunchFileOrElseTheStrides) {
  EXPECT_EQ(map_named(predict_example("matmul").kernels[0], "a").shape_origin, ShapeOrigin::given);
  const std::map<std::string, std::map<std::string, uint64_t>> expected{
      {"matmul", {{"a", 256}, {"b", 256}, {"c", 256}}},
      {"matmul_tiled", {{"a", 256}, {"b", 256}, {"a_tile", 16}, {"b_tile", 16}}},
      {"transpose", {{"in", 1024}, {"out", 1024}}},
      {"transpose_padded", {{"tile", 33}}}};
  for (const auto& [example, arrays] : expected) {
    const report::Kernel kernel = shapeless(example);
    for (const auto& [name, columns] : arrays) {
      const report::ArrayMap map = map_named(kernel, name);
      EXPECT_EQ(std::tuple(map.columns, map.element_bytes, map.shape_origin),
                std::tuple(columns, 4U, ShapeOrigin::strides))
          << example << ' ' << name;
    }
  }
}

TEST(ArrayMaps, OfASampledLaunchHaveTheSameShapes) {
  const report::Kernel kernel = shapeless("matmul", {.sample = 0.02});
  ASSERT_LT(kernel.sampled_fraction, 1);
  for (const report::ArrayMap& map : kernel.arrays.value())
    EXPECT_EQ(std::pair(map.columns, map.shape_origin), std::pair(uint64_t{256}, ShapeOrigin::strides))
        << map.name;
}

TEST(ArrayMaps, FoldAVector) {
  const report::ArrayMap map = shapeless("saxpy").arrays.value().at(0);
  EXPECT_EQ(map.shape_origin, ShapeOrigin::folded);
  EXPECT_LE(map.rows(), map.columns);
  EXPECT_GE(4 * map.rows(), map.columns);
}

TEST(ArrayMaps, AddUpToTheirBuffersOnAnyNumberOfThreads) {
  for (const char* name : {"spmv", "transpose", "histogram"}) {
    const report::Kernel kernel = predict_example(name, {.threads = 1}).kernels[0];
    const report::Kernel parallel = predict_example(name, {.threads = 3}).kernels[0];
    for (const report::Buffer& buffer : kernel.buffers) {
      const report::ArrayMap map = map_named(kernel, buffer.name);
      EXPECT_EQ(total_of(map.sectors), buffer.counters.at(kGlobalSectors)) << name << ' ' << buffer.name;
      EXPECT_LE(map.sectors.size(), 4096U);
      EXPECT_EQ(map.l1_misses, map_named(parallel, buffer.name).l1_misses);
    }
  }
}

TEST(ArrayMaps, ShowWhichPartIsUsed) {
  // One word in every line of the second half.
  Snippet half{
      .body = "mad.wide.u32 %d1, %id, 128, %in; ld.global.u32 %r1, [%d1+8388608]; st.global.u32 [%own], %r1;",
      .blocks = 1024,
      .threads = 64,
      .in_bytes = 16 << 20,
      .settings = {{"sm_count", "2"}}};
  for (const double sample : {1.0, 0.2}) {
    half.options = {.sample = sample};
    const report::ArrayMap map = map_named(run(half).kernel(), "in");
    const std::vector<uint64_t>& counts = sample < 1 ? map.footprint : map.sectors;
    EXPECT_EQ(map.sectors.empty(), sample < 1);
    EXPECT_EQ(total_of(counts), 65536U);
    EXPECT_EQ(std::ranges::count(std::span(counts).first(counts.size() / 2), 0), counts.size() / 2);
  }
}

TEST(ArrayMaps, CountTheFirstBlocksSharedAccesses) {
  const report::ArrayMap tile = map_named(predict_example("transpose_padded").kernels[0], "tile");
  EXPECT_EQ(tile.accesses.at(31), 2U);
  EXPECT_EQ(tile.accesses.at(32), 0U);
}

TEST(ArrayMaps, AreCheckedWhenAReportIsRead) {
  report::Report report = predict_example("saxpy");
  const ScratchFolder folder;
  const auto reread = [&] { return report::read_report(folder.write("r.json", report::to_json(report))); };
  EXPECT_EQ(reread().kernels[0].arrays.value()[0].sectors, report.kernels[0].arrays.value()[0].sectors);
  report.kernels[0].arrays.value()[0].sectors.pop_back();
  EXPECT_THROW(reread(), InputError);
  report.kernels[0].arrays.value()[0].columns = 0;
  EXPECT_THROW(reread(), InputError);
}

}  // namespace
}  // namespace warpglass::testing
