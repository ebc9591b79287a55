// Call stacks from what nvcc really writes.

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/compile/tools.h"
#include "core/predict/predict.h"
#include "core/report/calls.h"
#include "core/report/derived.h"
#include "core/report/document/summary.h"
#include "core/report/document/terminal.h"
#include "core/report/run_time.h"

namespace warpglass::testing {
namespace {

class CallStacks : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!compile::find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  }

  const report::Kernel& run(const char* kernel, const char* count, uint32_t blocks = 864,
                            uint32_t threads = 32, const PredictOptions& options = {}) {
    const launch::LaunchFile file{
        .source = source_,
        .launches = {
            {.kernel = kernel,
             .grid = {blocks, 1, 1},
             .block = Dim3{threads, 1, 1},
             .arguments = {{threads == 1 ? "i32:2:zeros" : "f32:131072:zeros"}, {"auto"}, {count}}}}};
    Progress progress;
    result = predict(prepare_job(file), options, progress).report;
    return result.kernels.at(0);
  }

  uint32_t line_with(const std::string& remark) const {
    const std::string text = read_file(source_, 1 << 20);
    return 1 +
           std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(text.find("// " + remark)), '\n');
  }

  const report::CallSite& call_with(const std::string& remark) const {
    const auto& calls = result.kernels[0].call_sites.value();
    return calls.at(std::ranges::find(calls, line_with(remark), &report::CallSite::line) - calls.begin());
  }

  const report::Finding& uncoalesced() const {
    const auto& findings = result.kernels[0].findings.value();
    return findings.at(std::ranges::find(findings, report::Rule::uncoalesced, &report::Finding::rule) -
                       findings.begin());
  }

  report::Report result;

 private:
  std::filesystem::path source_ = WARPGLASS_SOURCE_DIR "/tests/core/predict/kernels/calls.cu";
};

TEST_F(CallStacks, EachCallOfAnUnrolledLoopGetsItsOwnRequests) {
  const report::Kernel& kernel = run("unrolled", "16");
  EXPECT_EQ(call_with("scattered").counters.at(report::counter::kLoadSectors), 864 * 16 * 32);
  EXPECT_EQ(call_with("contiguous").counters.at(report::counter::kLoadSectors), 864 * 16 * 4);
  EXPECT_GT(report::time_share(kernel, call_with("scattered")),
            report::time_share(kernel, call_with("contiguous")));
  EXPECT_LE(*report::time_share(kernel, call_with("scattered")) +
                *report::time_share(kernel, call_with("contiguous")),
            1);
  EXPECT_EQ(uncoalesced().line, 3);
  EXPECT_EQ(uncoalesced().call_stack->back().line, line_with("scattered"));
  EXPECT_THAT(uncoalesced().message, ::testing::HasSubstr("take 32 sectors per request"));
}

TEST_F(CallStacks, ASampledLaunchCountsEachCallExactly) {
  const report::Kernel& kernel = run("unrolled", "16", 200'000, 32, {.sample = 0.02});
  ASSERT_LT(kernel.sampled_fraction.value_or(1), 1);
  EXPECT_EQ(call_with("scattered").counters.at(report::counter::kLoadSectors), 200'000 * 16 * 32);
  EXPECT_EQ(uncoalesced().call_stack->back().line, line_with("scattered"));
}

TEST_F(CallStacks, GoThroughCallsThatAreExecuted) {
  run("not_inlined", "0");
  std::vector<std::string> functions;
  for (const report::Frame& frame : *uncoalesced().call_stack)
    functions.push_back(frame.function.value_or(""));
  EXPECT_THAT(functions, ::testing::ElementsAre("peek", "peek_at", "called", "not_inlined"));
  EXPECT_EQ(uncoalesced().call_stack->back().line, line_with("executed call"));
}

TEST_F(CallStacks, ALibrarysWasteIsShownAtTheUsersLine) {
  run("with_library", "0");
  EXPECT_THAT(report::document::terminal_text(report::document::report_summary(result)),
              ::testing::HasSubstr("Uncoalesced at calls.cu:" + std::to_string(line_with("library")) +
                                   ", in get at calls_library.cuh:6"));
  EXPECT_THAT(call_with("library").text, ::testing::HasSubstr("tiles::copy"));
}

TEST_F(CallStacks, AFaultNamesItsCall) {
  EXPECT_EQ(run("faulting", "64").fault.value().call_stack->back().line, line_with("fault"));
}

TEST_F(CallStacks, AWaitAndItsLockNameTheirOwnAcquisitions) {
  const report::Kernel& kernel = run("relocking", "0", 1, 1);
  EXPECT_EQ(kernel.hang.value().waits.at(0).call_stack->back().line, line_with("second acquisition"));
  EXPECT_EQ(kernel.locks.value().at(0).call_stack->back().line, line_with("first acquisition"));
}

}  // namespace
}  // namespace warpglass::testing
