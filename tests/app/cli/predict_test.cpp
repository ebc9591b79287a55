#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>

#include "core/base/files.h"
#include "core/launch/npy.h"
#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Predict, WritesTheReportAndTheDump) {
  const testing::ScratchFolder folder;
  const std::string path = folder.path() / "report.json";
  const std::string dump = folder.path() / "y.npy";
  const Result result =
      warpglass(saxpy(), {"--exact", "--json", "-o", path, "--dump", "y=" + dump, "--device", "t4"});
  ASSERT_EQ(result.status, done) << result.err;
  EXPECT_EQ(result.out, read_file(path, 1 << 24));
  const report::Report report = report::read_report(path);
  EXPECT_EQ(report.device.name, "t4");
  EXPECT_EQ(report.kernels.at(0).counters.at(report::counter::kLoadSectors), 12);
  float last = 0;
  std::memcpy(&last, &read_file(dump, 1024).at(launch::read_npy_header(dump).data_offset + 47 * sizeof last),
              sizeof last);
  EXPECT_EQ(last, -2.5F * 47 + 1);
}

TEST(Predict, BadInputKeepsTheOldReport) {
  const testing::ScratchFolder folder;
  const std::string old = folder.write("report.json", "kept");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--fail-if", "nonesuch>1"}, "unknown counter 'nonesuch'"},
      {{"--fail-if", "findings=>1"}, "--fail-if takes"},
      {{"--fail-if", "findings"}, "--fail-if takes"},
      {{"--dump", "z=" + old + ".npy"}, "the buffers are x, y"},
      {{"--dump", "y=" + old + "/y.npy"}, "cannot write"},
      {{"--set", "l1.ways"}, "KEY=VALUE"},
      {{"--threads", "-1"}, "--threads"},
      {{"--seeds", "0"}, "--seeds"},
      {{"--spans", "many"}, "--spans"},
      {{"-k", "\x1b[2J"}, "\\x1b[2J"},
  };
  for (const auto& [words, cause] : cases) {
    Words more = words;
    more.insert(more.end(), {"-o", old});
    const Result result = warpglass(saxpy(), more);
    EXPECT_EQ(result.status, bad_input) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(read_file(old, 100), "kept");
  }
  EXPECT_EQ(warpglass(saxpy(), {"-o", folder.write("kernel.cu", "")}).status, bad_input);
  EXPECT_EQ(warpglass(saxpy(), {"-o", folder.write("main.cpp", "")}).status, bad_input);
  EXPECT_THAT(warpglass({"kernels", old, "-o", old}).err, HasSubstr("over the input"));
  EXPECT_THAT(warpglass({"measure", old, "--fail-if", "findings>0"}).err, HasSubstr("needs --trace"));
  EXPECT_EQ(warpglass(saxpy(), {"--fail-if", std::string(report::counter::kAsyncCopies) + "==0"}).status,
            kernel_failed);
}

TEST(Predict, AFaultLeadsTheSummaryAndTheReportIsStillWritten) {
  const testing::ScratchFolder folder;
  const Result result = warpglass(
      saxpy("f32:40"), {"-o", folder.path() / "r.json", "--dump", "y=" + (folder.path() / "y.npy").string()});
  EXPECT_EQ(result.status, kernel_failed);
  EXPECT_THAT(result.out.substr(0, result.out.find("Occupancy")),
              AllOf(HasSubstr("\nFault\n"), HasSubstr("saxpy.cu:5")));
  EXPECT_EQ(report::read_report(folder.path() / "r.json").kernels.at(0).status, report::Status::fault);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "y.npy"));
}

}  // namespace
}  // namespace warpglass::cli
