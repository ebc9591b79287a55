// What only a real GPU can show. WARPGLASS_TEST_VIA may give a prefix, such as "ssh HOST", to reach one.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/compile/tools.h"
#include "core/device/device_file.h"
#include "core/launch/bind.h"
#include "core/measure/client/measure.h"
#include "core/predict/predict.h"
#include "core/report/derived.h"
#include "core/report/json.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

class Gpu : public ::testing::Test {
 protected:
  void SetUp() override {
    options.target.via = compile::environment("WARPGLASS_TEST_VIA");
    if (!options.target.via.empty()) return;
    options.target.program = WARPGLASS_PROGRAM;
    if (const auto obstacle = measure::local_obstacle()) GTEST_SKIP() << *obstacle;
  }

  static Job job_at(const std::string& path) {
    return prepare_job(launch::read_launch_file(std::filesystem::path(WARPGLASS_SOURCE_DIR) / path));
  }

  Job job_of(const std::string& text) const {
    return job_at(folder.write(
        "launch.toml",
        fmt::format("source = '{}/tests/gpu/kernels.cu'\ndevice = 't4'\n{}", WARPGLASS_SOURCE_DIR, text)));
  }

  /// Fills `words` with every buffer's last contents.
  report::Report measure(const Job& job) {
    options.kept_buffers.clear();
    for (const launch::Buffer& buffer : job.workload.buffers) options.kept_buffers.push_back(buffer.name);
    options.on_buffer = [&](const std::string& name, const std::string& bytes) {
      words[name] = words_in(std::as_bytes(std::span(bytes)));
    };
    return report::read_report(
        folder.write("report.json", report::to_json(measure::measure(job, options, progress))));
  }

  static std::vector<int32_t> words_in(std::span<const std::byte> bytes) {
    std::vector<int32_t> found(bytes.size() / 4);
    std::memcpy(found.data(), bytes.data(), 4 * found.size());
    return found;
  }

  ScratchFolder folder;
  Progress progress;
  measure::Options options{.repeats = 1};
  std::map<std::string, std::vector<int32_t>> words;
};

TEST_F(Gpu, CountersTraceAndPredictionAgreeOnWhatIsExact) {
  options.trace = true;
  for (const std::string name :
       {"saxpy", "transpose", "transpose_tiled", "matmul_tiled", "spmv", "reduction", "triton_softmax"}) {
    SCOPED_TRACE(name);
    const Job job = job_at("resources/examples/" + name + ".toml");
    const report::Kernel measured = measure(job).kernels.at(0);
    const report::Kernel predicted = predict(job, {.sample = 1}, progress).report.kernels.at(0);
    ASSERT_THAT(measured.warnings, ::testing::IsEmpty());
    for (const char* counter : {kLoadRequests, kLoadSectors, kStoreRequests, kStoreSectors, kGlobalSectors,
                                kSharedLoads, kWavefronts}) {
      const double expected = predicted.counters.at(counter);
      EXPECT_NEAR(measured.counters.at(counter), expected, 0.02 * expected) << counter;
      EXPECT_NEAR(measured.measurement->trace->counters.at(counter), expected, 0.02 * expected) << counter;
    }
    EXPECT_EQ(measured.footprint_bytes, predicted.footprint_bytes);
    EXPECT_GT(measured.counters.at("gpu__time_duration.sum"), 0);
  }
}

TEST_F(Gpu, EachPassStartsColdAndFromTheSameMemory) {
  options.repeats = 3;
  const report::Kernel kernel = measure(job_at("resources/examples/saxpy.toml")).kernels.at(0);
  EXPECT_NEAR(kernel.counters.at(kDramRead), 8 << 20, 1 << 19);
  EXPECT_EQ(kernel.measurement->spread.at(kLoadSectors), 0);
  EXPECT_EQ(std::bit_cast<float>(words.at("y").at(10)), 21) << "2x + y, once";
  EXPECT_THAT(kernel.measurement->modelled, ::testing::IsEmpty()) << "the carve-out is the driver's";
}

TEST_F(Gpu, LinesHaveTheirOwnCounts) {
  for (const std::string name : {"transpose_tiled", "matmul_tiled", "histogram", "spmv"}) {
    SCOPED_TRACE(name);
    const Job job = job_at("resources/examples/" + name + ".toml");
    const report::Kernel measured = measure(job).kernels.at(0);
    const report::Kernel predicted = predict(job, {.sample = 1}, progress).report.kernels.at(0);
    EXPECT_THAT(measured.warnings, ::testing::IsEmpty());
    for (const report::Line& line : predicted.lines) {
      if (report::cost_bytes(line.counters) == 0) continue;
      const auto same = report::find_line(measured, line.file, line.line);
      ASSERT_TRUE(same) << line.file << ":" << line.line;
      for (const char* counter :
           {kGlobalSectors, kLoadSectors, kStoreSectors, kReductionSectors, kSharedLoads}) {
        const double expected = line.counters.at(counter);
        EXPECT_NEAR(measured.lines[*same].counters.at(counter), expected, 0.02 * expected)
            << counter << line.text;
      }
    }
  }
}

TEST_F(Gpu, EveryFormOfAccessAndOfLockIsTraced) {
  options.trace = true;
  options.counters = false;
  const Job job = job_at("tests/core/measure/forms.toml");
  const report::Report measured = measure(job);
  const report::Report predicted = predict(job, {}, progress).report;
  for (const size_t launch : {0, 3}) {
    for (const auto& [name, value] : measured.kernels.at(launch).measurement.value().trace.value().counters)
      EXPECT_EQ(value, predicted.kernels[launch].counters.at(name)) << name;
  }
  for (const size_t launch : {1, 2}) {
    const report::Lock& lock = measured.kernels.at(launch).locks.value().at(0);
    const report::Lock& expected = predicted.kernels[launch].locks->at(0);
    EXPECT_EQ(std::tie(lock.kind, lock.owner, lock.acquisitions),
              std::tie(expected.kind, expected.owner, expected.acquisitions));
  }
}

TEST_F(Gpu, TheLockExamplesExcludeEachOther) {
  options.trace = true;
  options.counters = false;
  for (const std::string name : {"hash_table", "mesh", "bank"}) {
    SCOPED_TRACE(name);
    const Job job = job_at("resources/examples/" + name + ".toml");
    const report::Report measured = measure(job);
    const report::Report predicted = predict(job, {}, progress).report;
    ASSERT_EQ(measured.kernels.size(), 3);
    EXPECT_THAT(words.at("slots"), Each(0));
    for (size_t launch = 0; launch < 3; ++launch) {
      const report::Kernel& kernel = measured.kernels[launch];
      const report::LockTable& expected = predicted.kernels[launch].lock_tables.at(0);
      ASSERT_EQ(kernel.status, report::Status::completed);
      // The header's slots depend on the addresses, and its retries on the timing.
      const double slack = launch == 0 ? 0.5 : 0;
      EXPECT_NEAR(kernel.lock_tables.at(0).acquisitions, expected.acquisitions, slack * expected.acquisitions)
          << kernel.name;
      for (const report::Lock& lock : *kernel.locks) {
        const auto overlap = [](const report::LockSpan& a, const report::LockSpan& b) {
          return b.acquired < a.released;
        };
        EXPECT_EQ(std::ranges::adjacent_find(lock.spans, overlap), lock.spans.end());
      }
    }
  }
}

// With few accounts and fewer slots, a lapse in exclusion would soon make or lose money.
TEST_F(Gpu, TheLockHeaderHoldsUnderContention) {
  options.counters = false;
  for (const auto& [accounts, slots] : {std::pair{8, 1}, {16, 4096}, {4096, 64}, {4096, 16384}}) {
    const report::Report report = measure(job_at(folder.write(
        "launch.toml", fmt::format("source = '{0}/resources/examples/bank.ptx'\n[[launch]]\nkernel = "
                                   "'transfer_stealing'\ngrid = [128]\nblock = [128]\n"
                                   "args = [16384, 'i32:16384:random:0:{1}', 'i32:16384:random:0:{1}', "
                                   "'i32:{2}:25', 'u64:{3}:zeros', {3}]\n",
                                   WARPGLASS_SOURCE_DIR, accounts - 1, accounts, slots))));
    ASSERT_EQ(report.kernels.at(0).status, report::Status::completed);
    const std::vector<int32_t>& balances = words.at("balances");
    EXPECT_EQ(std::reduce(balances.begin(), balances.end()), 25 * accounts);
    EXPECT_THAT(balances, ::testing::AllOf(Each(::testing::Ge(0)), Not(Each(25))));
    EXPECT_THAT(words.at("slots"), Each(0));
  }
}

TEST_F(Gpu, AFullLogIsReported) {
  options = {.target = options.target, .counters = false, .trace = true, .trace_bytes = 1 << 20};
  const report::Kernel kernel = measure(job_at("resources/examples/saxpy.toml")).kernels.at(0);
  EXPECT_LT(kernel.measurement.value().trace.value().logged_fraction, 0.1);
  EXPECT_THAT(kernel.warnings, ::testing::Contains(HasSubstr("log filled")));
}

TEST_F(Gpu, ItsDeviceFileLoads) {
  const device::Device device =
      device::load_device(folder.write("gpu.toml", measure::device_file_from_gpu(options.target)));
  EXPECT_THAT(device.title, ::testing::Ne("gpu"));
  EXPECT_EQ(device.origins.at("sm_count"), "documented");
}

TEST_F(Gpu, PointersVariablesGridsAndLargeSharedMemoryWork) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  options.trace = true;
  const report::Report report = measure(job_of(R"(
[buffers]
values = { type = "i32", count = 64, fill = "iota" }
table = { values = ["null", "values+8"] }
first = { type = "i32", count = 32 }
second = { type = "i32", count = 8 }
[variables]
scale = { type = "i32", values = [0, 3] }
[[launch]]
kernel = "pointers"
grid = [1]
block = [32]
args = [["i32:5", "values"], "table", "first"]
[[launch]]
kernel = "neighbours"
grid = [8]
block = [64]
args = ["auto", "second"]
[[launch]]
kernel = "roomy"
grid = [1]
block = [32]
shared = 61440
args = ["i32:32"]
)"));
  EXPECT_EQ(words.at("first").at(4), 5 + 3 * 6 + 100);
  EXPECT_EQ(report.kernels.at(0).output, "base 100\n");
  EXPECT_THAT(words.at("second"), ::testing::ElementsAre(2, 3, 4, 5, 6, 7, 8, 1));
  EXPECT_EQ(words.at("out").at(0), 31);
  EXPECT_GE(report.kernels.at(2).occupancy->shared_carve_out, 61440);
  for (const report::Kernel& kernel : report.kernels)
    EXPECT_THAT(kernel.warnings, Each(Not(HasSubstr("There ")))) << kernel.name;
}

TEST_F(Gpu, ATrapAndASlowKernelBecomeStatuses) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  constexpr auto kLaunch = "[[launch]]\nkernel = '{}'\ngrid = [1]\nblock = [1]\nargs = ['i32:1']";
  EXPECT_EQ(measure(job_of(fmt::format(kLaunch, "traps"))).kernels.at(0).status, report::Status::fault);
  options.time_limit = std::chrono::seconds(1);
  EXPECT_EQ(measure(job_of(fmt::format(kLaunch, "slow"))).kernels.at(0).status, report::Status::undecided);
}

// The executor's own tests hold these kernels to the same verdicts.
TEST_F(Gpu, TheExecutorsKernelsGiveTheSameResults) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  options.counters = false;
  options.trace = true;
  for (const auto& [name, flag] :
       {std::pair{"language.cu", "-O3"}, {"toolkit.cu", "-O3"}, {"language.cu", "-G"}}) {
    launch::LaunchFile file{.source =
                                fmt::format("{}/tests/core/predict/kernels/{}", WARPGLASS_SOURCE_DIR, name)};
    file.compile.flags = {flag};
    Job job = prepare_job(file);
    PredictOptions wanted;
    for (const ptx::Signature& kernel : ptx::kernels_of(job.source.module)) {
      if (!kernel.name.starts_with("check_")) continue;
      file.buffers.push_back({.name = kernel.name, .type = "i32", .count = 128});
      file.launches.push_back({.kernel = kernel.name,
                               .grid = {2, 1, 1},
                               .block = Dim3{64, 1, 1},
                               .arguments = {{kernel.name}, {"1"}, {"i32:4096"}}});
      wanted.kept_buffers.push_back(kernel.name);
    }
    job.workload = launch::bind_workload(file, job.source);
    const Prediction predicted = predict(job, wanted, progress);
    for (const report::Kernel& kernel : measure(job).kernels) {
      SCOPED_TRACE(fmt::format("{} {}", kernel.name, flag));
      ASSERT_EQ(kernel.status, report::Status::completed);
      EXPECT_EQ(words.at(kernel.name), words_in(predicted.kept_buffers.at(kernel.name)));
      EXPECT_TRUE(kernel.measurement->trace) << kernel.warnings.back();
    }
  }
}

}  // namespace
}  // namespace warpglass::testing
