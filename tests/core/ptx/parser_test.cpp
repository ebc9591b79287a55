#include <gmock/gmock.h>

#include <bit>
#include <cstring>

#include "core/ptx/parser.h"
#include "tests/core/ptx/module_of.h"

namespace warpglass::ptx {
namespace {

using Kind = Operand::Kind;
using ::testing::ElementsAre;

Function kernel_of(const std::string& body, const std::string& globals = "") {
  return module_of(globals + ".entry k() { .reg .b32 %r<9>; .reg .pred %p<3>; " + body + "}")
      .functions.back();
}

Operand operand_of(const std::string& text) {
  return kernel_of("mov.b32 %r0, " + text + ";", ".global .u32 g[9];").instructions.at(0).operands.at(1);
}

template <typename T>
std::vector<T> values_of(const Variable& variable) {
  std::vector<T> values(variable.bytes / sizeof(T));
  std::memcpy(values.data(), variable.initial.data(), variable.initial.size());
  return values;
}

TEST(Parser, ReadsHeaderParametersAndDirectives) {
  const Module module =
      module_of(R"(.visible .entry vadd(.param .u64 .ptr.global .align 1 p, .param .align 8 .b8 s[24])
      .reqntid 128 .maxntid 16, 8 .minnctapersm 2 .maxnreg 40 .pragma "nounroll"; { ret; })");
  EXPECT_EQ(module.version, "8.0");
  EXPECT_EQ(module.target, "sm_80");
  const Function& kernel = module.functions.at(0);
  EXPECT_TRUE(kernel.is_kernel && kernel.has_body && kernel.variables[0].is_pointer);
  EXPECT_EQ(kernel.variables[0].alignment, 8U);
  EXPECT_EQ(kernel.variables[1].bytes, 24U);
  EXPECT_EQ(kernel.required_block, (Dim3{128, 1, 1}));
  EXPECT_EQ(kernel.largest_block, (Dim3{16, 8, 1}));
  EXPECT_EQ(kernel.max_registers, 40U);
}

TEST(Parser, ReadsGuardsModifiersAndAddresses) {
  const Instruction load =
      kernel_of("@!%p1 ld.shared::cta.L1::evict_last .v2.b32 { %r1, _ }, [ %r2+-8 ];").instructions.at(0);
  EXPECT_TRUE(load.guard->negated);
  EXPECT_EQ(load.spelling(), "ld.shared::cta.L1::evict_last.v2.b32");
  EXPECT_EQ(load.space(), Space::shared);
  EXPECT_THAT(load.types(), ElementsAre(Type::b32));
  EXPECT_EQ(load.operands[0].items.at(1).kind, Kind::sink);
  EXPECT_EQ(load.operands[1].value, -8);
}

TEST(Parser, TellsTheKindsOfOperand) {
  const std::vector<std::pair<std::string, Kind>> cases{
      {"%tid.x", Kind::special}, {"%envreg2", Kind::special},    {"%r1|%p1", Kind::pair},
      {"!%p1", Kind::reg},       {"%r1.b0", Kind::unknown},      {"-%r1", Kind::unknown},
      {"[100]", Kind::address},  {"g+8", Kind::module_variable}, {"k", Kind::function},
      {"1.5e-3", Kind::float64}, {"0f3F800000", Kind::float32},  {"[g, {%r1, %r2}]", Kind::address},
      {"g[%r1]", Kind::unknown}, {"WARP_SZ", Kind::integer}};
  for (const auto& [text, kind] : cases) EXPECT_EQ(operand_of(text).kind, kind) << text;
  EXPECT_EQ(operand_of("%tid.x").name, "%tid.x");
  EXPECT_EQ(operand_of("%r1.h1").name, "%r1.h1");
  EXPECT_EQ(operand_of("g[3]").value, 12);
  EXPECT_EQ(operand_of("-0f3F800000").value, 0xBF800000);
  EXPECT_EQ(std::bit_cast<double>(operand_of("1.0 / 4").value), 0.25);
}

TEST(Parser, EvaluatesConstantExpressions) {
  const std::vector<std::pair<std::string, int64_t>> cases{{"0x1e+1", 31},     {"017", 15},
                                                           {"0b101U", 5},      {"2+3*4", 14},
                                                           {"(2+3)*4", 20},    {"((32-8)<<8)|31", 6175},
                                                           {"-7/2", -3},       {"-8>>1", -4},
                                                           {"~0>>63", 1},      {"1<2 ? 5 : 6", 5},
                                                           {"-1 < 1U", 0},     {"(.s64)~0 < 0", 1},
                                                           {"!0 && 7 % 4", 1}, {"-WARP_SZ", -32},
                                                           {"8-2-1", 5},       {"0xFFFFFFFFFFFFFFFF", -1}};
  for (const auto& [text, value] : cases) EXPECT_EQ(operand_of(text).value, value) << text;
}

TEST(Parser, KeepsOnlyTheRegistersThatAreUsed) {
  const Function kernel = kernel_of(".reg .b64 %x1<2000000000>, plain; add.s64 %x11999999999, plain, plain;");
  ASSERT_EQ(kernel.registers.size(), 2U);
  EXPECT_EQ(kernel.registers[0].name, "%x11999999999");
  EXPECT_EQ(kernel.registers[1].type, Type::b64);
}

TEST(Parser, GivesEachElementOfAVectorARegister) {
  const Function kernel = kernel_of(".reg .v4 .f32 v; mov.f32 v.y, v.a; ld.v4.f32 v, [%r1];");
  const Operand& whole = kernel.instructions.at(1).operands[0];
  ASSERT_EQ(whole.items.size(), 4U);
  EXPECT_EQ(kernel.instructions[0].operands[0].index, whole.items[1].index);
  EXPECT_EQ(kernel.instructions[0].operands[1].index, whole.items[3].index);
}

TEST(Parser, ScopesHaveTheirOwnRegistersAndLabels) {
  const auto code = kernel_of(R"(not.b32 %r1, 0;
      { .reg .b32 %r1; again: not.b32 %r1, 0; bra again; bra out; }
      { bra again; again: not.b32 %r1, 0; } out:)")
                        .instructions;
  EXPECT_NE(code.at(0).operands[0].index, code.at(1).operands[0].index);
  EXPECT_EQ(code[0].operands[0].index, code.at(5).operands[0].index);
  EXPECT_EQ(code[2].operands[0].index, 1U);
  EXPECT_EQ(code[3].operands[0].index, 6U);
  EXPECT_EQ(code[4].operands[0].index, 5U);
}

TEST(Parser, ReadsCallsAliasesAndBranchTables) {
  const Module module = module_of(R"(.func (.reg .b32 y) twice(.reg .b32 x);
      .func (.reg .b32 y) other(.reg .b32 x);
      .func (.reg .b32 y) twice(.reg .b32 x) { add.s32 y, x, x; ret; }
      .alias other, twice;
      .entry k() { .reg .b64 a;
        { .param .b32 in; shape: .callprototype (.param .b32 _) _ (.param .b32 _); call (in), a, (in), shape; }
        call.uni (a), other, (a);
        table: .branchtargets one, two;
        brx.idx a, table; one: ret; two: ret; })");
  ASSERT_EQ(module.functions.size(), 3U);
  const Function& twice = module.functions[0];
  EXPECT_EQ(twice.variables[twice.parameters.at(0)].reg, twice.instructions.at(0).operands[1].index);
  const auto& code = module.functions[2].instructions;
  EXPECT_EQ(code.at(0).operands[2].items.at(0).kind, Kind::variable);
  EXPECT_EQ(code[0].operands[3].kind, Kind::prototype);
  EXPECT_EQ(code[1].operands[1].index, 0U);
  EXPECT_EQ(code[2].operands[1].kind, Kind::label_table);
  EXPECT_EQ(code[2].operands[1].items.at(1).index, 4U);
}

TEST(Parser, LaysOutInitialisers) {
  const auto variables = module_of(R"(.const .s16 rows[][3] = {{1}, {-2, 3}};
      .global .f32 reals[4] = {0f40000000, -0.5, 3};
      .extern .shared .align 16 .b8 dynamic[];
      .global .attribute(.managed) .u8 masked[2] = {0xFF00(0x1234)};)")
                             .variables;
  EXPECT_THAT(values_of<int16_t>(variables.at(0)), ElementsAre(1, 0, 0, -2, 3, 0));
  EXPECT_THAT(values_of<float>(variables.at(1)), ElementsAre(2, -0.5, 3, 0));
  EXPECT_TRUE(variables.at(2).is_extern && variables[2].bytes == 0);
  EXPECT_THAT(values_of<uint8_t>(variables.at(3)), ElementsAre(0x12, 0));
}

TEST(Parser, RecordsAddressesInInitialisers) {
  const auto variables = module_of(R"(.func f(); .global .u32 x[4];
      .global .u64 table[2] = {f, generic(x)+4};
      .global .u8 packed[2] = {7, 0xFF0000(generic(x)+8)};)")
                             .variables;
  const auto& table = variables.at(1).relocations;
  EXPECT_EQ(table.at(0).target.kind, Kind::function);
  EXPECT_TRUE(table.at(1).generic && table[1].offset == 8 && table[1].target.value == 4);
  const Relocation& masked = variables.at(2).relocations.at(0);
  EXPECT_TRUE(masked.offset == 1 && masked.byte == 2 && masked.target.value == 8);
}

}  // namespace
}  // namespace warpglass::ptx
