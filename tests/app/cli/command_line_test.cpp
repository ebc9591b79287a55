#include <gmock/gmock.h>

#include "tests/app/cli/command_fixture.h"

namespace warpglass::cli {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(CommandLine, HelpAndVersionSucceedAndMisuseIsStatusTwo) {
  EXPECT_THAT(warpglass({"--version"}).out, StartsWith("warpglass "));
  EXPECT_THAT(warpglass({"predict", "--help"}).out, HasSubstr("--fail-if"));
  for (const std::string command :
       {"predict", "measure", "import", "compare", "sweep", "run", "kernels", "devices"})
    EXPECT_THAT(warpglass({command, "--help"}).out, HasSubstr("Examples:\n  warpglass " + command));
  for (const Words& words : std::vector<Words>{{},
                                               {"predicts"},
                                               {"predict"},
                                               {"devices", "--nonesuch"},
                                               {"predict", example("saxpy.ptx")},
                                               {"predict", example("saxpy.toml"), "--grid", "1"}}) {
    const Result result = warpglass(words);
    EXPECT_EQ(result.status, bad_input) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_NE(result.err, "");
  }
}

}  // namespace
}  // namespace warpglass::cli
