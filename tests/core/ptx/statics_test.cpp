#include <gmock/gmock.h>

#include "core/ptx/parser.h"

namespace warpglass::ptx {
namespace {

TEST(FunctionStatics, BecomeVariablesOfTheModuleUnderTheirOwnScope) {
  const Module module = parse(R"(.version 8.0 .target sm_80 .address_size 64
.global .u32 count = 1;
.entry inner() {
  .global .u32 count = 2;
  .const .u64 pointer = generic(count);
  .extern .global .u32 later;
  .reg .b64 r;
  mov.u64 r, count; mov.u64 r, later;
}
.global .u32 later = 3;
.entry outer() { .reg .b64 r; mov.u64 r, count; })",
                              "k.ptx");
  const auto first_byte = [&](const Operand& operand) {
    EXPECT_EQ(operand.kind, Operand::Kind::module_variable);
    return module.variables.at(operand.index).initial.at(0);
  };
  ASSERT_EQ(module.variables.size(), 4U);
  EXPECT_EQ(first_byte(module.functions.at(0).instructions.at(0).operands[1]), 2);
  EXPECT_EQ(first_byte(module.variables[2].relocations.at(0).target), 2);
  EXPECT_EQ(first_byte(module.functions.at(0).instructions.at(1).operands[1]), 3);
  EXPECT_EQ(first_byte(module.functions.at(1).instructions.at(0).operands[1]), 1);
}

}  // namespace
}  // namespace warpglass::ptx
