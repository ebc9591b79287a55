#include <gmock/gmock.h>

#include "core/compile/join.h"
#include "core/compile/source.h"
#include "tests/core/compile/fixtures.h"

namespace warpglass::compile {
namespace {

TEST(Join, KeepsEachModulesReferences) {
  const std::string text = kHeader + ".global .u32 v;\n.entry k() { .reg .b64 r;\nmov.u64 r, v; }";
  const Source source = link_modules({{text}, {text}}, "m.ptx");
  const ptx::Instruction& second = source.module.functions.at(1).instructions.at(0);
  EXPECT_EQ(second.operands[1].index, 1U);
  EXPECT_EQ(second.ptx_line, 12U);
  EXPECT_EQ(source.parts.at(1).first_byte, text.size() + 1);
}

TEST(Join, WeakNamesAreOneAndYieldToStrongOnes) {
  const auto module = [](const std::string& linkage, const std::string& kernel) {
    return ModuleCode{kHeader + ".weak .global .u32 a;\n" + linkage + " .global .u32 b;\n" + linkage +
                      " .func f() { ret; }\n.entry " + kernel +
                      "() { .reg .b64 r; mov.u64 r, a; mov.u64 r, b; mov.u64 r, f; }"};
  };
  const Source source = link_modules({module(".weak", "first"), module(".visible", "second")}, "m.ptx");
  for (const uint32_t kernel : {1, 3}) {
    const auto& instructions = source.module.functions.at(kernel).instructions;
    EXPECT_EQ(instructions.at(0).operands[1].index, 0U);
    EXPECT_EQ(instructions.at(1).operands[1].index, 3U);
    EXPECT_EQ(instructions.at(2).operands[1].index, 2U);
  }
}

}  // namespace
}  // namespace warpglass::compile
