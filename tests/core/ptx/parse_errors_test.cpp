#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/ptx/limits.h"
#include "core/ptx/parser.h"
#include "tests/core/ptx/module_of.h"

namespace warpglass::ptx {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string refusal_of(const std::string& text) {
  try {
    module_of(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ParseErrors, AStrangeStatementCostsOnlyItsFunction) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {".reg .q7 x;", ".q7"},
      {"mov.b32 %r9, 0;", "%r9 is not declared"},
      {"bra nowhere;", "nowhere"},
      {"{ mov.b32 {%r1, %r2 ?}, 1; }", "'?'"},
      {"a: a: ret;", "twice"},
      {"mov.b32 %r1, 1/0;", "zero"},
      {"ret", "found '}'"},
      {"mov.b32 %r1, 99999999999999999999;", "64 bits"},
      {std::string(kMaxNesting + 1, '{') + std::string(kMaxNesting + 1, '}'), "nested"}};
  for (const auto& [body, cause] : cases) {
    const Module module =
        module_of(".entry odd() { .reg .b32 %r<9>;\n" + body + "\n} .entry fine() { ret; }");
    EXPECT_THAT(module.functions.at(0).unsupported.value_or(""),
                AllOf(StartsWith("k.ptx:2: "), HasSubstr(cause)));
    EXPECT_EQ(module.functions.at(1).instructions.size(), 1U) << body;
  }
}

TEST(ParseErrors, InvalidTextNamesItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {".address_size 32", "32-bit"},
      {".entry k() { call f,\n(a,\n", "ends in the middle"},
      {".entry k() { ret;", "ends inside"},
      {".global .b8 x[4000000000][4000000000];", "limit"},
      {".global .b8 x[3][400000000] = {{1}, {2}};", "limit"},
      {".global .b8 x[1] = {1, 2};", "too many"},
      {".global .u64 x = absent;", "absent"},
      {".global .align 3 .b8 x;", "power of two"},
      {".global .b8 x = " + std::string(100000, '(') + "1;", "nested"},
      {".entry k() {} .entry k() {}", "twice"},
      {"/* open", "never closed"},
      {"\x7F"
       "ELF",
       "0x7F"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal_of("\n" + text), AllOf(StartsWith("k.ptx:2: "), HasSubstr(cause)));
  }
  EXPECT_THROW(parse("", "empty.ptx"), InputError);
}

TEST(ParseErrors, AFileCutAnywhereInAnInstructionNamesItsLine) {
  const std::string start = ".entry k() { .reg .b64 %rd<4>; .reg .pred %p1;\n";
  const std::string instruction = "@%p1 ld.global.v2.u64 {%rd1, %rd2}, [%rd3+-0x10];";
  for (size_t length = 1; length < instruction.size(); ++length) {
    EXPECT_THAT(refusal_of(start + instruction.substr(0, length)), StartsWith("k.ptx:2: ")) << length;
  }
}

}  // namespace
}  // namespace warpglass::ptx
