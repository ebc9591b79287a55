#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/report/counters.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::cli {
namespace {

class LaunchBesideProfile : public ::testing::Test {
 protected:
  /// Two launches over the same data, against a profile of a T4 at its base clock.
  Result compared(const Words& more, const std::string& above = "") const {
    const std::string launch =
        "[[launch]]\ngrid = [4]\nblock = [256]\nregisters = 16\nargs = [1024, 2.0, 'x', 'y']\n";
    const std::string file = fmt::format(
        "source = '{0}'\ndevice = 't4'\n[buffers]\nx = {{ type = 'f32', count = 1024 }}\n"
        "y = {{ type = 'f32', count = 1024 }}\n{1}{1}",
        example("saxpy.ptx"), launch);
    const std::string profile = above +
                                "ID,Kernel Name,CC,gpc__cycles_elapsed.avg.per_second,dram__bytes_read.sum\n"
                                "0,saxpy,7.5,585000000,8192\n1,saxpy,7.5,585000000,8192\n";
    return warpglass({"compare", folder.write("l.toml", file), folder.write("p.csv", profile)}, more);
  }

  testing::ScratchFolder folder;
};

TEST_F(LaunchBesideProfile, IsPredictedAtTheMeasuredClocksUnlessTheyAreSet) {
  using ::testing::AllOf;
  using ::testing::HasSubstr;
  using ::testing::Not;
  EXPECT_THAT(compared({}).out,
              AllOf(HasSubstr("the SMs at 585 MHz, as measured"), Not(HasSubstr("clocks differ"))));
  EXPECT_THAT(compared({"--set", "sm_clock_mhz=1000"}).out,
              AllOf(HasSubstr("1,000 and 585 MHz"), Not(HasSubstr("as measured"))));
  EXPECT_THAT(compared({"--device", "a100"}).out,
              AllOf(HasSubstr("another GPU"), Not(HasSubstr("as measured"))));
}

TEST_F(LaunchBesideProfile, StartsFromAnEmptyL2UnlessTheProfilerKeptIt) {
  const auto second_reads = [&](const std::string& above) -> double {
    return nlohmann::json::parse(
        compared({"--json"}, above).out)["kernels"][1]["counters"][report::counter::kDramRead]["left"];
  };
  EXPECT_GE(second_reads(""), 8192);
  EXPECT_EQ(second_reads("==WARNING== Note: Running with uncontrolled GPU caches.\n"), 0);
}

}  // namespace
}  // namespace warpglass::cli
