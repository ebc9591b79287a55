#include <gmock/gmock.h>

#include "core/predict/stored_report.h"
#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/cli/outputs_fixture.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Redaction = Outputs;

TEST_F(Redaction, AReportHasDeviceCodeAloneAndTheRestIsFoundOnDisk) {
  ASSERT_EQ(warpglass({"predict", launch, "-o", out}).status, done);
  EXPECT_THAT(text_of(out), AllOf(HasSubstr("device comment"), is_private()));
  const report::Report report = report::read_report(out);
  const report::ListedFile& file = report.listing->files.at(0);
  EXPECT_EQ(file.file, "k.cu");
  EXPECT_EQ(report.kernels.at(0).lines.at(0).file, "k.cu");
  EXPECT_EQ(report.kernels.at(0).lines.at(0).text, "  y[threadIdx.x * 8] = 0;");
  EXPECT_EQ(find_whole_source(file, path("private/results")), testing::kPrivateSource);
  EXPECT_FALSE(find_whole_source({"k.cu", "\n\nother code\n", true}, path("private")));
}

TEST_F(Redaction, WholeSourcesAreEmbeddedOnRequest) {
  EXPECT_THAT(warpglass({"predict", launch, "--json", "--embed-sources"}).out,
              AllOf(HasSubstr("int main()"), Not(HasSubstr(folder.path().string()))));
}

TEST_F(Redaction, FaultsAndSweepsNameNoFolder) {
  const std::string array = make_array("y.npy");
  const std::string axis = "arg.0=f32:1," + array + "," + path("absent.npy");
  for (const char* format : {"--json", "--csv"}) {
    EXPECT_THAT(warpglass({"sweep", launch, "--vary", axis, format}).out,
                AllOf(HasSubstr("k.cu:5"), HasSubstr("cannot read absent.npy"), is_private()));
  }
  testing::write_private_project(folder, "f32:1");
  EXPECT_THAT(warpglass({"predict", launch, "--json"}).out, AllOf(HasSubstr("\"fault\""), is_private()));
}

}  // namespace
}  // namespace warpglass::cli
