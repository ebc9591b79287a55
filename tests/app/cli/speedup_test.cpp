#include <gmock/gmock.h>

#include "tests/app/cli/command_fixture.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

TEST(SpeedUp, LeadsAWhatIf) {
  EXPECT_THAT(warpglass({"predict", example("transpose_tiled.toml"), "--what-if", "pad:tile:128:4"}).out,
              ContainsRegex("^The what-if is [0-9.]+× faster than the original"));
}

TEST(SpeedUp, ASweepNamesItsFastestPoint) {
  EXPECT_THAT(
      warpglass({"sweep", example("transpose_tiled.toml"), "--vary", "what-if=none,pad:tile:128:4"}).out,
      AllOf(HasSubstr("what-if=pad:tile:128:4 is the fastest"), ContainsRegex("none +1× ")));
}

}  // namespace
}  // namespace warpglass::cli
