#include "core/base/child_process.h"
#include "core/compile/tools.h"
#include "core/report/json.h"
#include "tests/app/runtime/program_fixture.h"

namespace warpglass::program {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

using PrebuiltPrograms = ProgramFixture;

TEST_F(PrebuiltPrograms, TheUsersOwnBuildIsPreloadedOrStartsWarpglassItself) {
  folder.write("own.cu",
               "__global__ void mark(int* x) { *x = 7; }\n"
               "int main() { int* x; cudaMallocManaged(&x, 4); mark<<<1, 1>>>(x); return *x; }");
  const ProcessResult built = in_folder(
      *compile::find_tool("nvcc"), {"-cudart=shared", "--default-stream=per-thread", "own.cu", "-o", "own"});
  ASSERT_TRUE(built.succeeded) << built.output;
  EXPECT_EQ(run_request({.files = {folder.path() / "own"}}).ending().exit_status, 7);

  const ProcessResult alone =
      in_folder("/usr/bin/env", {"LD_LIBRARY_PATH=" WARPGLASS_BINARY_DIR "/lib/warpglass",
                                 "WARPGLASS_OPTIONS=--device t4 -o 'a b.json'", "./own"});
  const report::Report report = report::read_report(folder.path() / "a b.json");
  EXPECT_THAT(alone.output, HasSubstr("1 of 1 launches"));
  EXPECT_EQ(report.device.name, "t4");
  EXPECT_EQ(report.kernels.size(), 1);
  EXPECT_EQ(report.program->exit_status, 7);
  EXPECT_THAT(run_request({.files = {"/bin/true"}}).ending().unsupported,
              Contains(HasSubstr("-cudart shared")));
}

TEST_F(PrebuiltPrograms, ABuiltProgramKeepsItsOptionsAndRunsOnlyPtxThatTheDeviceCould) {
  folder.write("own.cu", R"(__global__ void rotate(volatile float* a, const float* twice) {
  float kept[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) kept[i] = a[i];
#pragma unroll
  for (int i = 0; i < 64; ++i) a[i] = kept[63 - i] + twice[0];
}
int main() { float* a; cudaMalloc(&a, 512); rotate<<<1, 1>>>(a, a + 64); })");
  const ProcessResult built = in_folder(
      *compile::find_tool("nvcc"),
      {"-cudart=shared", "-arch=compute_90", "-maxrregcount=32", "-Xptxas=-dlcm=cg", "own.cu", "-o", "own"});
  ASSERT_TRUE(built.succeeded) << built.output;
  const report::Report report = run_request({.files = {folder.path() / "own"}, .device = "h100"}).report;
  EXPECT_EQ(report.kernels.at(0).occupancy->registers, 32);
  EXPECT_EQ(report.kernels.at(0).counters.at(report::counter::kLoadHits), 0);
  EXPECT_THAT(run_request({.files = {folder.path() / "own"}}).ending().unsupported,
              Contains(HasSubstr("9.0 or later")));
}

}  // namespace
}  // namespace warpglass::program
