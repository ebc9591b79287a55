#include <gmock/gmock.h>

#include "tests/app/cli/command_fixture.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Kernels, ShowsParametersAndAddressesWithNoLaunch) {
  const Result result = warpglass({"kernels", example("transpose.ptx"), "-k", "transpose_naive"});
  EXPECT_THAT(result.out, AllOf(StartsWith("transpose_naive(const float* in, float* out, int n)"),
                                HasSubstr("transpose.cu:11  global store, 4 B, strided"),
                                HasSubstr("threadIdx.x"), Not(HasSubstr("transpose_tiled"))));
  EXPECT_THAT(warpglass({"kernels", example("triton_softmax.toml"), "--json"}).out,
              AllOf(HasSubstr("\"required_block\""), HasSubstr("\"hidden\": true")));
}

}  // namespace
}  // namespace warpglass::cli
