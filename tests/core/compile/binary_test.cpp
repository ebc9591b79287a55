#include <gmock/gmock.h>

#include "core/compile/source.h"
#include "core/ptx/signature.h"
#include "tests/core/compile/fixtures.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

TEST_F(Compile, ABinaryGivesEachKernelOnceForTheNearestArchitecture) {
  std::string dump = "member a.o:\n\nFatbin elf code:\n====\narch = sm_80\n";
  const auto module = [&](const std::string& name, const std::string& target) {
    dump +=
        "\nFatbin ptx code:\n====\nptxasOptions = -maxrregcount=48 --fmad false \n\n.version 8.0\n.target " +
        target + "\n.address_size 64\n.entry " + name + "() { ret; }\n";
  };
  for (const char* target : {"sm_75", "sm_80", "sm_90", "sm_90a"}) module("a", target);
  module("b", "sm_90");
  folder.write("dump", dump);
  script("bin/cuobjdump", "cat \"$CUDA_HOME\"/dump");
  set("CUDA_HOME", folder.path());
  const fs::path binary = folder.write("a.out", "\177ELF");
  const Source all = open_source(binary, {}, 86, {});
  EXPECT_EQ(all.module.target, "sm_80");
  EXPECT_EQ(ptx::kernels_of(all.module).size(), 2U);
  EXPECT_EQ(all.parts[0].ptxas, (PtxasOptions{{"-maxrregcount", "48"}, {"-fmad", "false"}}));
  EXPECT_FALSE(all.module.functions.at(0).unsupported);
  EXPECT_THAT(all.module.functions.at(1).unsupported.value_or(""), HasSubstr("9.0 or later"));
  EXPECT_EQ(open_source(binary, {}, 90, {"a"}).module.target, "sm_90a");
  EXPECT_EQ(open_source(binary, {}, 100, {"a"}).module.target, "sm_90");
  EXPECT_EQ(open_source(binary, {}, 86, {"b"}).module.functions.size(), 1U);
}

TEST_F(Compile, ABinarysRelocatableModulesAreLinked) {
  const std::string heading = "Fatbin ptx code:\nptxasOptions = --compile-only\n" + kHeader;
  folder.write("dump", heading + ".extern .global .u32 v;\n.entry k() { .reg .b64 r; mov.u64 r, v; }\n" +
                           heading + ".visible .global .u32 v = 7;\n");
  script("bin/cuobjdump", "cat \"$CUDA_HOME\"/dump");
  set("CUDA_HOME", folder.path());
  const ptx::Module module = open_source(folder.write("a.out", "\177ELF"), {}, 80, {"k"}).module;
  EXPECT_EQ(module.variables.at(module.functions.at(0).instructions.at(0).operands[1].index).initial.at(0),
            7);
}

}  // namespace
}  // namespace warpglass::compile
