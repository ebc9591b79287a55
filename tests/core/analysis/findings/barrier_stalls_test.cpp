#include "tests/core/analysis/findings/rules_fixture.h"

namespace warpglass::testing {
namespace {

TEST(BarrierStalls, AreFoundInATreeReductionAndNotInALoopOverTiles) {
  EXPECT_THAT(rules_of(predict_example("reduction").kernels.at(0)), ::testing::Contains("barrier_stalls"));
  EXPECT_THAT(rules_of(predict_example("matmul_tiled").kernels.at(0)),
              ::testing::Not(::testing::Contains("barrier_stalls")));
}

}  // namespace
}  // namespace warpglass::testing
