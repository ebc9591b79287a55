#include <algorithm>

#include "core/compile/tools.h"
#include "tests/core/analysis/findings/rules_fixture.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

constexpr auto kManyLiveValues = R"(__global__ void mix(float* data, int turns) {
  float v[64];
  for (int i = 0; i < 64; ++i) v[i] = data[i + threadIdx.x];
  for (int turn = 0; turn < turns; ++turn) {
    for (int i = 0; i < 64; ++i) v[i] = v[i] * v[(i + 7) % 64] + 1;
  }
  float sum = 0;
  for (int i = 0; i < 64; ++i) sum += v[i];
  data[64 + threadIdx.x] = sum;
})";

TEST(Spills, AreOneFindingWhenRegistersAreCapped) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "the CUDA Toolkit is not installed";
  const ScratchFolder folder;
  const auto spills_with = [&](const std::string& bounds) {
    folder.write("mix.cu", bounds + kManyLiveValues);
    const auto file = folder.write("mix.toml",
                                   "source = 'mix.cu'\n[set]\nsm_count = 2\n[[launch]]\ngrid = [8]\nblock = "
                                   "[512]\nargs = ['f32:1024', 20]\n");
    Progress progress;
    return std::ranges::count(
        rules_of(predict(prepare_job(launch::read_launch_file(file)), {}, progress).report.kernels.at(0)),
        "spills");
  };
  EXPECT_EQ(spills_with("__launch_bounds__(512, 4) "), 1);
  EXPECT_EQ(spills_with(""), 0);
}

}  // namespace
}  // namespace warpglass::testing
