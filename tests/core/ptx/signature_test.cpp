#include <gmock/gmock.h>

#include "core/ptx/parser.h"
#include "core/ptx/signature.h"
#include "tests/core/ptx/module_of.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::ptx {
namespace {

using ::testing::ElementsAre;

using ParameterKind = Parameter::Kind;

Signature signature_in(const std::string& text) { return kernels_of(module_of(text)).at(0); }

/// A kernel whose line table points at that line of a source file.
Signature kernel_with_source(const std::string& head, const std::string& file, const std::string& source,
                             int line) {
  const testing::ScratchFolder folder;
  return signature_in(head + "{ .loc 1 " + std::to_string(line) + " 0\n ret; } .file 1 \"" +
                      folder.write(file, source).string() + "\"");
}

template <typename T>
std::vector<T> each(const Signature& kernel, T Parameter::* field) {
  std::vector<T> values;
  values.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) values.push_back(parameter.*field);
  return values;
}

TEST(Parameters, TheSymbolDecidesKindsAndAlignmentDecidesOffsets) {
  const Signature kernel = signature_in(R"(.entry _Z1kfPKfm4View(.param .b32 k_param_0, .param .b64 k_param_1,
      .param .b64 k_param_2, .param .align 16 .b8 k_param_3[16]) {})");
  EXPECT_THAT(each(kernel, &Parameter::kind), ElementsAre(ParameterKind::floating, ParameterKind::pointer,
                                                          ParameterKind::integer, ParameterKind::aggregate));
  EXPECT_THAT(each(kernel, &Parameter::type), ElementsAre("float", "const float*", "unsigned long", "View"));
  EXPECT_THAT(each(kernel, &Parameter::name), ElementsAre("arg0", "arg1", "arg2", "arg3"));
  EXPECT_THAT(each(kernel, &Parameter::offset), ElementsAre(0, 8, 16, 32));
  EXPECT_EQ(kernel.parameter_bytes, 48U);
}

TEST(Parameters, UseDecidesWhereTheSymbolIsSilent) {
  const Signature kernel = signature_in(R"(.entry k(.param .u64 bytes, .param .u64 skip, .param .u64 plain,
      .param .u64 index, .param .b32 scale, .param .u64 .ptr unused) { .reg .b64 a, b, c, d; .reg .b32 f;
      ld.param.u64 a, [bytes]; ld.param.u64 b, [skip]; ld.param.u64 c, [plain]; ld.param.u64 d, [index];
      ld.param.b32 f, [scale]; mul.f32 f, f, f;
      cvta.to.global.u64 a, a; add.s64 a, a, b; st.global.b32 [a], f;
      mad.lo.s64 c, d, 4, c; st.b32 [c], f; })");
  EXPECT_THAT(each(kernel, &Parameter::kind),
              ElementsAre(ParameterKind::pointer, ParameterKind::integer, ParameterKind::pointer,
                          ParameterKind::integer, ParameterKind::floating, ParameterKind::pointer));
  EXPECT_EQ(kernel.parameters[1].name, "skip");
}

TEST(Parameters, NamesAndTypesComeFromTheNearestDefinition) {
  const Signature kernel = kernel_with_source(
      ".entry k(.param .u64 k_param_0, .param .u64 k_param_1, .param .u32 k_param_2)", "k.cu",
      "void k(int a, int b, int c) {}\n// k(int x, int y, int z) {\n"
      "KERNEL k(const float *__restrict__ in /* rows, packed */,\n Pair<int, 2> out[], unsigned n = 3) {}",
      4);
  EXPECT_THAT(each(kernel, &Parameter::name), ElementsAre("in", "out", "n"));
  EXPECT_THAT(each(kernel, &Parameter::type), ElementsAre("const float*", "Pair<int, 2>*", "unsigned"));
  EXPECT_THAT(each(kernel, &Parameter::kind),
              ElementsAre(ParameterKind::pointer, ParameterKind::pointer, ParameterKind::integer));
}

TEST(Parameters, TritonDropsConstantsAndAppendsPointers) {
  const Signature kernel = kernel_with_source(
      ".entry k(.param .u64 .ptr k_param_0, .param .u32 k_param_1, .param .u64 .ptr k_param_2)", "k.py",
      "def k(x_ptr,  # the input, whole\n n, BLOCK: tl.constexpr):\n  pass", 3);
  EXPECT_THAT(each(kernel, &Parameter::name), ElementsAre("x_ptr", "n", "arg2"));
}

TEST(Parameters, NumbaSpreadsAnArrayOverSeven) {
  std::string head = ".entry _ZN8__main__4fillB2v1E5ArrayIfLi1E1C7mutable7alignedE(";
  for (int i = 0; i < 7; ++i) head += ".param .u64 fill_param_" + std::to_string(i) + (i < 6 ? "," : ")");
  const Signature kernel = kernel_with_source(head, "k.py", "def fill(out):\n  pass", 2);
  EXPECT_EQ(kernel.name, "__main__::fill");
  EXPECT_EQ(kernel.parameters.at(4).name, "out");
  EXPECT_EQ(kernel.parameters[4].kind, ParameterKind::pointer);
  EXPECT_EQ(kernel.parameters[5].name, "out.shape[0]");
}

TEST(Parameters, ARelativeSourceIsFoundBesideThePtx) {
  const testing::ScratchFolder folder;
  folder.write("k.cu", "void k(int count) {}");
  const Module module =
      parse(".version 8.0 .entry k(.param .u32 k_param_0) { .loc 1 1 0 ret; } .file 1 \"k.cu\"",
            (folder.path() / "k.ptx").string());
  EXPECT_EQ(signature_of(module, 0).parameters.at(0).name, "count");
}

TEST(Parameters, ASourceThatIsNoPlainFileIsNotRead) {
  const testing::ScratchFolder folder;
  const Signature kernel = signature_in(".entry k(.param .u32 k_param_0) { .loc 1 1 0\n ret; } .file 1 \"" +
                                        folder.path().string() + "\"");
  EXPECT_EQ(kernel.parameters.at(0).name, "arg0");
}

}  // namespace
}  // namespace warpglass::ptx
