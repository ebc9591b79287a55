#include <array>

#include "tests/app/runtime/program_fixture.h"

namespace warpglass::program {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using ProgramFailures = ProgramFixture;

TEST_F(ProgramFailures, AKernelThatFailsIsListedAndGivesTheProgramCudasError) {
  for (const auto& [name, error, cause] :
       {std::array{"overrun", "cudaErrorIllegalAddress", "byte 4 of 'numbers'"},
        {"stale", "cudaErrorIllegalAddress", "(freed)"},
        {"host", "cudaErrorIllegalAddress", "ordinary host memory"},
        {"assert", "cudaErrorAssert", "room[0] > 0"}}) {
    const ProgramRun result = run_request(scene({name}, {.count = 0}));
    EXPECT_THAT(result.output, HasSubstr(error));
    EXPECT_THAT(result.report.kernels.at(0).fault->message, AllOf(HasSubstr("scenes.cu:"), HasSubstr(cause)));
  }
  const ProgramRun hung = run_request(scene({"hang"}, {.count = 0}));
  EXPECT_EQ(hung.output, "cudaErrorLaunchTimeout\n");
  EXPECT_EQ(hung.report.kernels.at(0).status, report::Status::deadlock);
  Request padded = scene({"overrun"});
  padded.padding_bytes = 4;
  EXPECT_EQ(run_request(padded).output, "cudaSuccess\n");
}

TEST_F(ProgramFailures, ACrashOrAStopKeepsTheLaunchesSoFar) {
  const ProgramRun crashed = run_request(scene({"crash"}));
  EXPECT_EQ(crashed.ending().exit_status, 137);
  EXPECT_TRUE(crashed.ending().signal);
  EXPECT_EQ(crashed.report.kernels.size(), 2);

  std::stop_source stop;
  Progress progress;
  const report::Report stopped =
      run(scene({"sleep"}), {.on_output = [&](std::string_view) { stop.request_stop(); }}, progress,
          stop.get_token());
  EXPECT_TRUE(stopped.program->interrupted);
  EXPECT_FALSE(stopped.program->exit_status);
  EXPECT_EQ(stopped.kernels.size(), 2);
}

}  // namespace
}  // namespace warpglass::program
