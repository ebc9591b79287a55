#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/predict/predict.h"
#include "core/report/derived.h"
#include "tests/app/runtime/program_fixture.h"

namespace warpglass::program {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

using ProgramLaunches = ProgramFixture;

TEST_F(ProgramLaunches, LaunchesPastTheHundredthAreSummarised) {
  const ProgramRun result =
      run_request(scene({"repeat", "4200"}, {.kernels = {"regex:^ad"}, .skip = 10, .count = 120}));
  EXPECT_EQ(result.ending().exit_status, 0) << result.output;
  ASSERT_EQ(result.report.kernels.size(), kMaxListedLaunches);
  EXPECT_EQ(result.report.kernels[0].launch_number, 10);
  EXPECT_EQ(result.report.kernels[0].buffers.at(0).name, "numbers");
  const report::LaunchSummary& summary = result.report.summaries->at(0);
  EXPECT_EQ(summary.launches, 4200);
  EXPECT_EQ(summary.analysed, 120);
  EXPECT_EQ(summary.counters.at(report::counter::kLoadSectors), 120 * 8);
  EXPECT_DOUBLE_EQ(summary.counters.at(report::counter::kActiveLanes), 32);
  EXPECT_THAT(run_request(scene({"repeat", "1"}, {{"walk"}})).report.notes,
              Contains(HasSubstr("matches 'walk'")));
}

TEST_F(ProgramLaunches, SavedLaunchesReplayWithThePointersInTheirData) {
  Request request = scene({"list"});
  request.save_folder = folder.path() / "saved";
  const ProgramRun result = run_request(request);
  ASSERT_EQ(result.ending().exit_status, 0) << result.output;
  for (const int launch_index : {0, 1}) {
    const Job job = prepare_job(
        launch::read_launch_file(request.save_folder / fmt::format("0000000{}-walk.toml", launch_index)));
    const auto& buffers = job.workload.buffers;
    EXPECT_EQ(std::ranges::find(buffers, "given.0", &launch::Buffer::name)->pointers,
              std::vector<uint64_t>{16});
    Progress progress;
    const Prediction replay = predict(job, {.kept_buffers = {"given.2"}}, progress);
    int32_t total = 0;
    std::memcpy(&total, replay.kept_buffers.at("given.2").data(), sizeof total);
    EXPECT_EQ(total, -53 * (launch_index + 1));
    EXPECT_EQ(replay.report.kernels.at(0).counters.at(report::counter::kLoadSectors),
              result.report.kernels.at(launch_index).counters.at(report::counter::kLoadSectors));
  }
  EXPECT_THAT([&] { run_request(request); }, ThrowsMessage<InputError>(HasSubstr("an earlier run")));
}

TEST_F(ProgramLaunches, SeveralSeedsAreTriedOnACopyOfTheMemory) {
  Request request = scene({"list"});
  request.predict.seed_count = 3;
  const ProgramRun result = run_request(request);
  EXPECT_EQ(result.ending().exit_status, 0) << result.output;
  EXPECT_GT(result.report.kernels.at(1).counters.at(report::counter::kLoadSectors), 0);
}

TEST_F(ProgramLaunches, AWhatIfChangesTheReportAndNotTheProgram) {
  Request request = scene({"repeat", "2"});
  request.predict.what_ifs = {"soa:numbers:8"};
  const ProgramRun changed = run_request(request);
  EXPECT_EQ(changed.ending().exit_status, 0) << changed.output;
  EXPECT_TRUE(changed.report.kernels.at(1).what_ifs) << joined(changed.report.notes);
  request.predict.what_ifs = {"soa:absent:8"};
  EXPECT_THAT(run_request(request).report.notes,
              Contains(AllOf(HasSubstr("in full and unchanged"), HasSubstr("numbers"))));
}

}  // namespace
}  // namespace warpglass::program
