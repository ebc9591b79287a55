#include <gmock/gmock.h>

#include "core/compile/assembly.h"
#include "core/compile/source.h"
#include "tests/core/compile/fixtures.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

TEST_F(WithNvcc, PtxasCountsRegistersAndSpillsEvenOfADebugBuild) {
  const fs::path file = folder.write("k.cu", R"(__global__ void k(volatile float* a) {
  float kept[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) kept[i] = a[i];
#pragma unroll
  for (int i = 0; i < 64; ++i) a[i] = kept[63 - i];
})");
  const auto tight = assemble(open_source(file, {{"-maxrregcount=32"}}, 80, {}), 0, 80);
  ASSERT_TRUE(tight);
  EXPECT_EQ(tight->registers, 32U);
  EXPECT_GT(tight->spill_bytes, 0U);
  const Source debug = open_source(file, {{"-G"}}, 80, {});
  EXPECT_THAT(debug.ptx_text, HasSubstr("debug"));
  EXPECT_TRUE(assemble(debug, 0, 80));
  const Source future =
      open_source(folder.write("f.ptx", ".version 99.0\n.target sm_80\n.entry k() { ret; }"), {}, 80, {});
  EXPECT_TRUE(assemble(future, 0, 80));
  const Source linked =
      open_source(folder.write("l.ptx", kHeader + ".extern .func f();\n.entry k() { call f; }"), {}, 80, {});
  EXPECT_TRUE(assemble(linked, 1, 80));
}

}  // namespace
}  // namespace warpglass::compile
