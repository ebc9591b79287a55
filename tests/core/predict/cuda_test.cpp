// The executor on what nvcc really writes, optimised and with -G. The kernels are in kernels/.

#include <gmock/gmock.h>

#include <cstdlib>
#include <cstring>

#include "core/compile/tools.h"
#include "core/device/device_file.h"
#include "core/launch/bind.h"
#include "core/predict/predict.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

/// One file, compiled once with the cache in a folder of its own.
class CudaBuild {
 public:
  CudaBuild(const std::string& name, bool is_debug)
      : file_{.source = WARPGLASS_SOURCE_DIR "/tests/core/predict/kernels/" + name},
        job_{.device = device::load_device("a100", {{"sm_count", "2"}})} {
    if (is_debug) file_.compile.flags = {"-G"};
    const ScratchFolder cache;
    const std::string previous = compile::environment("XDG_CACHE_HOME");
    setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
    job_.source = compile::open_source(file_.source, file_.compile, job_.device.compute_capability, {}, {});
    previous.empty() ? unsetenv("XDG_CACHE_HOME") : setenv("XDG_CACHE_HOME", previous.c_str(), 1);
  }

  std::vector<std::string> kernels(std::string_view prefix) const {
    std::vector<std::string> names;
    for (const ptx::Signature& kernel : ptx::kernels_of(job_.source.module)) {
      if (kernel.name.starts_with(prefix)) names.push_back(kernel.name);
    }
    return names;
  }

  Prediction run(const std::string& kernel, const std::string& number, const PredictOptions& options = {}) {
    file_.buffers = {{.name = "first", .type = "i32", .count = 4096, .fill = "zeros"}};
    file_.launches = {{.kernel = kernel,
                       .grid = {2, 1, 1},
                       .block = Dim3{64, 1, 1},
                       .arguments = {{"first"}, {number}, {"i32:4096:zeros"}}}};
    job_.workload = launch::bind_workload(file_, job_.source);
    Progress progress;
    return predict(job_, options, progress);
  }

  void expect_self_checks_to_pass(size_t count) {
    const std::vector<std::string> names = kernels("check_");
    EXPECT_EQ(names.size(), count);
    for (const std::string& name : names) {
      SCOPED_TRACE(name);
      Prediction prediction = run(name, "1", {.kept_buffers = {"first"}});
      const report::Kernel& kernel = prediction.report.kernels.at(0);
      EXPECT_EQ(kernel.status, report::Status::completed) << kernel.fault.value_or(report::Fault{}).message;
      if (kernel.status != report::Status::completed) continue;
      std::array<int32_t, 128> verdicts{};
      std::memcpy(verdicts.data(), prediction.kept_buffers.at("first").data(), sizeof verdicts);
      EXPECT_THAT(verdicts, ::testing::Each(1)) << "any other number is the line of a failed check";
      EXPECT_EQ(run(name, "1").report.kernels.at(0).counters, kernel.counters) << "sliced, against computed";
    }
  }

 private:
  launch::LaunchFile file_;
  Job job_;
};

class Nvcc : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!compile::find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  }
};

TEST_F(Nvcc, TheLanguageRuns) {
  for (const bool is_debug : {false, true}) {
    SCOPED_TRACE(is_debug ? "-G" : "optimised");
    CudaBuild build("language.cu", is_debug);
    build.expect_self_checks_to_pass(9);
    EXPECT_EQ(build.run("prints", "1", {.compute_all = true}).report.kernels.at(0).output,
              "glass  -1 0.50 10000000000!");
    EXPECT_EQ(build.run("asserts", "2").report.kernels.at(0).status, report::Status::completed);
    EXPECT_THAT(
        build.run("asserts", "1").report.kernels.at(0).fault.value_or(report::Fault{}).message,
        ::testing::AllOf(::testing::HasSubstr("thread (37, 0, 0)"), ::testing::HasSubstr("one != 37")));
  }
}

TEST_F(Nvcc, TheToolkitsHeadersRun) { CudaBuild("toolkit.cu", false).expect_self_checks_to_pass(5); }

TEST_F(Nvcc, TheToolkitsHeadersRunInADebugBuild) {
  CudaBuild("toolkit.cu", true).expect_self_checks_to_pass(5);
}

TEST_F(Nvcc, ADebugBuildHasTheSameGlobalTrafficAndDependsOnTheSameData) {
  CudaBuild optimised("language.cu", false);
  CudaBuild debug("language.cu", true);
  for (const std::string name : {"plain_saxpy", "plain_product", "plain_helpers", "plain_arrays",
                                 "plain_waves", "gather_helpers", "gather_arrays"}) {
    SCOPED_TRACE(name);
    const report::Kernel fast = optimised.run(name, "16").report.kernels.at(0);
    const report::Kernel slow = debug.run(name, "16").report.kernels.at(0);
    using namespace report::counter;
    for (const auto* counter : {kLoadRequests, kLoadSectors, kStoreRequests, kStoreSectors}) {
      EXPECT_GT(fast.counters.at(counter), 0) << counter;
      EXPECT_EQ(slow.counters.at(counter), fast.counters.at(counter)) << counter;
    }
    EXPECT_EQ(fast.data_dependent, name.starts_with("gather"));
    EXPECT_EQ(slow.data_dependent, name.starts_with("gather"));
  }
}

}  // namespace
}  // namespace warpglass::testing
