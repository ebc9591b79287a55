#include "tests/app/runtime/program_fixture.h"

namespace warpglass::program {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using RuntimeApi = ProgramFixture;

TEST_F(RuntimeApi, TheRuntimeBehavesAsCudasWhetherLaunchesAreAnalysedOrNot) {
  for (const Filter& filter : {Filter{}, Filter{.count = 0}}) {
    const ProgramRun result = run_request(scene({"runtime"}, filter));
    EXPECT_EQ(result.output, "before\nthread 0 of 2\nthread 1 of 2\nafter\ncudaSuccess\n");
    EXPECT_EQ(result.ending().exit_status, 0);
    EXPECT_EQ(result.ending().launches, 9);
    EXPECT_EQ(result.report.kernels.size(), filter.count.value_or(9));
    EXPECT_THAT(result.ending().unsupported, IsEmpty());
    EXPECT_THAT(result.report.notes, Contains(HasSubstr("with blocks of (2048, 1, 1)")));
  }
}

TEST_F(RuntimeApi, TheRuntimeChecksItsArgumentsAsDocumented) {
  EXPECT_EQ(run_request({.files = {source_named("checks.cu")}, .filter = {.count = 0}}).output, "checked\n");
}

TEST_F(RuntimeApi, TensorCoresMultiply) {
  const ProgramRun result = run_request({.files = {source_named("matrices.cu")}, .filter = {.count = 0}});
  EXPECT_EQ(result.output, "cudaSuccess\n");
  EXPECT_EQ(result.ending().launches, 8);
}

TEST_F(RuntimeApi, ThrustReducesScansAndSorts) {
  EXPECT_EQ(run_request({.files = {source_named("algorithms.cu")}, .filter = {.count = 3}}).output,
            "reduce 1\nscan 1\nsort 1\n");
}

}  // namespace
}  // namespace warpglass::program
