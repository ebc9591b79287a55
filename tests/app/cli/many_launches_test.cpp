#include <gmock/gmock.h>

#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/cli/outputs_fixture.h"

namespace warpglass::cli {
namespace {

using ManyLaunches = Outputs;

TEST_F(ManyLaunches, ManyLaunchesAllKeepTheirCountsAndTheCostliestItsHeatmaps) {
  std::string text = "source = 'k.ptx'\n[buffers]\ny = 'f32:256'\n";
  for (int i = 0; i < 200; ++i)
    text += "[[launch]]\ngrid = [" + std::to_string(i == 150 ? 2 : 1) +
            "]\nblock = [32]\nregisters = 16\nargs = ['y']\n";
  ASSERT_EQ(warpglass({"predict", folder.write("private/many.toml", text), "-o", out}).status, done);
  const report::Report report = report::read_report(out);
  ASSERT_EQ(report.kernels.size(), 200);
  EXPECT_TRUE(report.kernels[0].sets && report.kernels[150].sets);
  EXPECT_TRUE(report.kernels[149].details_cut);
  EXPECT_EQ(report.kernels[149].lines.at(0).counters.at(report::counter::kStoreSectors), 32);
}

}  // namespace
}  // namespace warpglass::cli
