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

TEST_F(WithNvcc, TheMachineCodeLiesOnThePtxLinesOfItsOwnModuleAndIsCached) {
  const std::string kernel =
      "(.param .u64 p) {\n.reg .b64 a;\nld.param.u64 a, [p];\nst.global.u64 [a], a;\nret;\n}\n";
  const Source source = open_source(
      folder.write("k.ptx", kHeader + ".entry first" + kernel + kHeader + ".entry second" + kernel), {}, 80,
      {});
  for (const uint32_t capability : {75U, 90U, 90U}) {
    const auto code = assemble(source, 1, capability).value().code;
    ASSERT_TRUE(code);
    const auto store =
        std::ranges::find(code->instructions, MachineInstruction::Kind::memory, &MachineInstruction::kind);
    ASSERT_NE(store, code->instructions.end());
    EXPECT_EQ(store->ptx_line, source.module.functions[1].instructions[1].ptx_line);
  }
}

TEST_F(Compile, ADamagedCubinLeavesTheRegisters) {
  hide_toolkit();
  script("ptxas", "echo junk > unit.cubin; echo 'Function properties for k'; echo 'Used 20 registers'");
  const auto assembly =
      assemble(open_source(folder.write("k.ptx", kHeader + ".entry k() { ret; }"), {}, 80, {}), 0, 80);
  ASSERT_TRUE(assembly);
  EXPECT_EQ(assembly->registers, 20U);
  EXPECT_FALSE(assembly->code);
}

}  // namespace
}  // namespace warpglass::compile
