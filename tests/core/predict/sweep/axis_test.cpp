#include "core/predict/sweep/sweep.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "app/cli/command_line.h"
#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/predict/predict.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::sweep {
namespace {

using ::testing::ElementsAre;
using Words = std::vector<std::string>;

TEST(Axes, TakeListsRangesAndKeysThatChangeTogether) {
  EXPECT_THAT(parse_axis(" block = 8, 32..128*2 ,1..2,0..9+8").steps,
              ElementsAre(Words{"8"}, Words{"32"}, Words{"64"}, Words{"128"}, Words{"1"}, Words{"2"},
                          Words{"0"}, Words{"8"}));
  EXPECT_THAT(parse_axis("a+b=1/2x2,3").steps, ElementsAre(Words{"1", "2x2"}, Words{"3", "3"}));
  EXPECT_THAT(parse_axis("device=../a30.toml").steps, ElementsAre(Words{"../a30.toml"}));
  EXPECT_EQ(parse_axis("seed=1..18446744073709551615*4294967296").steps.size(), 2);
  for (const char* text : {"block", "=1", "block=", "block=1,,2", "a+b=1/2/3", "a=4..2", "a=1..4*1",
                           "a=0..4*2", "a=1..4+0", "a=1..x", "a=1..99999999999"}) {
    EXPECT_THROW(parse_axis(text), InputError) << text;
  }
}

}  // namespace
}  // namespace warpglass::sweep
