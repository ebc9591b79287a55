#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/launch/argument_values.h"
#include "core/launch/bind.h"
#include "core/launch/contents.h"
#include "core/launch/launch_writer.h"
#include "core/launch/npy.h"
#include "core/launch/pointee.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::launch {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

constexpr auto kAllTypes = "u8,u16,u32,u64,i8,i16,i32,i64,f16,bf16,f32,f64,bool";
constexpr auto kNumbaEntry =
    ".entry _ZN8__main__1kEi5ArrayIfLi1E1C7mutable7alignedE5ArrayIiLi1E1C7mutable7alignedE(.param .u32 n, "
    ".param .u64 a0, .param .u64 a1, .param .u64 a2, .param .u64 a3, .param .u64 a4, .param .u64 a5, "
    ".param .u64 a6, .param .u64 b0, .param .u64 b1, .param .u64 b2, .param .u64 b3, .param .u64 b4, "
    ".param .u64 b5, .param .u64 b6) { ret; }";

class DataFiles : public ::testing::Test {
 protected:
  DataFiles() {
    for (const std::string& type : split(kAllTypes, ','))
      write_npy(folder.path() / (type + ".npy"), {.element_type = type}, std::vector<std::byte>(8));
  }

  Workload bind_to(const std::string& ptx, const std::string& arguments, const std::string& tables = "") {
    folder.write("k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n" + ptx);
    file = read_launch_file(folder.write(
        "k.toml", fmt::format("source = 'k.ptx'\n{}\n[[launch]]\ngrid = 1\nblock = 1\nargs = [{}]", tables,
                              arguments)));
    return bind_workload(file, compile::open_source(file.source, {}, 80, {}));
  }

  std::string refusal(const std::string& ptx, const std::string& arguments, const std::string& tables = "") {
    try {
      bind_to(ptx, arguments, tables);
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  std::string types_taken_by(const std::string& symbol) {
    std::vector<std::string> taken = split(kAllTypes, ',');
    std::erase_if(taken, [&](const std::string& type) {
      return !refusal(".entry " + symbol + "(.param .u64 p) { ret; }", "'" + type + ".npy'").empty();
    });
    return joined(taken, ",");
  }

  testing::ScratchFolder folder;
  LaunchFile file;
};

TEST_F(DataFiles, APointerTakesOnlyItsOwnSizeAndKind) {
  for (const auto& [mangled, types] : std::vector<std::pair<std::string, std::string>>{
           {"Pf", "f32"},
           {"PKf", "f32"},
           {"PVf", "f32"},
           {"PA32_f", "f32"},
           {"Pd", "f64"},
           {"P6__half", "f16"},
           {"P13__nv_bfloat16", "u16,i16,bf16"},
           {"Pb", "u8,i8,bool"},
           {"Pc", "u8,i8,bool"},
           {"Pa", "u8,i8,bool"},
           {"Ph", "u8,i8,bool"},
           {"Ps", "u16,i16"},
           {"Pt", "u16,i16"},
           {"PKi", "u32,i32"},
           {"Pj", "u32,i32"},
           {"Pl", "u64,i64"},
           {"Pm", "u64,i64"},
           {"Px", "u64,i64"},
           {"Py", "u64,i64"},
           {"P6float4", "u8,u16,u32,i8,i16,i32,f16,bf16,f32,bool"},
           {"P6uchar4", "u8,i8,bool"}})
    EXPECT_EQ(types_taken_by("_Z1k" + mangled), types) << mangled;
}

TEST_F(DataFiles, APointerToNoKnownNumberTakesAny) {
  for (const char* symbol : {"untyped", "_Z1kPv", "_Z1kP4Node", "_Z1kP4Vec3", "_Z1kPPf", "_Z1kP4PairIifE"})
    EXPECT_EQ(types_taken_by(symbol), kAllTypes) << symbol;
}

TEST(Pointees, AreKnownAsASourceSpellsThem) {
  for (const auto& [type, element] :
       std::vector<std::pair<std::string, std::string>>{{"const unsigned*", "u32"},
                                                        {"std::int64_t*", "i64"},
                                                        {"size_t const*", "u64"},
                                                        {"*mut f32", "f32"},
                                                        {"unsigned long long int*", "u64"},
                                                        {"const half2*", "f16"},
                                                        {"float(*)[8]", "f32"}})
    EXPECT_EQ(pointee_of(type).value_or(Pointee{find_element("bool")}).element->name, element) << type;
  for (const char* type : {"real*", "u64", "float (*)(int)", "float*const*"})
    EXPECT_FALSE(pointee_of(type)) << type;
}

TEST_F(DataFiles, TheRefusalNamesTheParameterAndTheConversionHoweverTheFileIsGiven) {
  const std::string ptx = ".entry _Z1kiPKi(.param .u32 n, .param .u64 p) { ret; }";
  const auto says_how = AllOf(HasSubstr("argument 2 of k (const int* arg1)"), HasSubstr("holds i64"),
                              HasSubstr("array.astype(numpy.int32)"));
  folder.write("raw.bin", "12345678");
  EXPECT_THAT(refusal(ptx, "1, 'i64.npy'"), says_how);
  for (const char* table :
       {"'i64.npy'", "{ file = 'i64.npy', type = 'i64' }", "{ file = 'raw.bin', type = 'i64' }"}) {
    for (const char* arguments : {"1, 'x'", "1, 'x+4'"})
      EXPECT_THAT(refusal(ptx, arguments, std::string("[buffers]\nx = ") + table), says_how) << table;
  }
  EXPECT_THAT(refusal(kNumbaEntry, "1, 'f32.npy', 'i64.npy'"),
              AllOf(HasSubstr("argument 3"), HasSubstr("int32")));
  EXPECT_EQ(refusal(kNumbaEntry, "1, 'f32.npy', 'i32.npy'"), "");
}

TEST_F(DataFiles, BytesAndPoolsAsAProgramSavesThemAreTaken) {
  const std::string ptx = ".entry _Z1kPfPi(.param .u64 a, .param .u64 b) { ret; }";
  EXPECT_EQ(refusal(ptx, "'x', 'x'", "[buffers]\nx = { type = 'u8', file = 'u8.npy' }"), "");
  EXPECT_EQ(refusal(ptx, "'x', 'x+4'", "[buffers]\nx = { type = 'f32', file = 'f32.npy' }"), "");
  EXPECT_THAT(refusal(ptx, "'x', 'x+4'", "[buffers]\nx = 'f32.npy'"), HasSubstr("argument 2"));
}

TEST_F(DataFiles, AnAutoBufferHasTheTypeThatItIsReadAs) {
  const Workload workload =
      bind_to(".entry _Z1kPdPv(.param .u64 a, .param .u64 b) { ret; }", "'auto', 'auto'");
  EXPECT_EQ(workload.buffers.at(0).element_type, "f64");
  EXPECT_EQ(workload.buffers.at(1).element_type, "u8");
}

TEST_F(DataFiles, AVariableRefusesWhatItsTypeOrAlignmentRulesOut) {
  const std::string ptx = ".const .align 4 .b8 table[64];\n.global .align 8 .f64 gain;\n.entry k() { ret; }";
  EXPECT_THAT(refusal(ptx, "", "[variables]\ntable = { file = 'f64.npy' }"), HasSubstr("at most 4 bytes"));
  EXPECT_THAT(refusal(ptx, "", "[variables]\ngain = { file = 'i64.npy' }"), HasSubstr("numpy.float64"));
  EXPECT_EQ(refusal(ptx, "", "[variables]\ntable = { file = 'f32.npy' }\ngain = { file = 'f64.npy' }"), "");
}

TEST_F(DataFiles, NewContentsGoWhereverTheBufferIsMade) {
  const Workload workload = bind_to(
      ".const .align 4 .b8 table[64];\n.entry _Z1kPiS_4View(.param .u64 a, .param .u64 b, .param .align 8 "
      ".b8 v[16]) { ret; }",
      "'x', 'auto', ['i32:7', ['auto']]", "[buffers]\nx = { type = 'i32', shape = [2, 8], locks = false }");
  for (const char* name : {"x", "table", "arg1", "arg2.1.0"})
    set_contents(file, workload, workload.find_buffer(name).value(), "i32:16:iota");
  EXPECT_THAT(
      launch_file_text(file, folder.path()),
      AllOf(HasSubstr(R"(x = { type = "i32", count = 16, shape = [2, 8], fill = "iota", locks = false })"),
            HasSubstr("[variables]\ntable = { type = \"i32\", count = 16, fill = \"iota\" }"),
            HasSubstr(R"(args = ["x", "i32:16:iota", ["i32:7", ["i32:16:iota"]]])")));

  const Workload numba = bind_to(kNumbaEntry, "1, 'f32:4', 'i32:4'");
  set_contents(file, numba, 1, "i32:4:iota");
  EXPECT_EQ(file.launches[0].arguments.at(2).text, "i32:4:iota");
}

TEST_F(DataFiles, ArgumentValuesIgnoreWhereBuffersLie) {
  const std::string ptx =
      ".entry _Z1kifPi4View(.param .u32 n, .param .f32 a, .param .u64 p, .param .align 8 .b8 v[16]) { ret; }";
  const auto values = [&](const std::string& arguments, const std::string& tables = "") {
    return argument_values(bind_to(ptx, arguments, tables).launches[0]);
  };
  const auto first = values("-3, 0.1, 'auto', ['auto', 'i32:7']");
  EXPECT_THAT(first, ElementsAre(Pair("arg0", "-3"), Pair("arg1", "0.1"), Pair("arg2", "buffer"),
                                 Pair("arg3", HasSubstr("struct"))));
  EXPECT_EQ(values("-3, 0.1, 'x', ['x', 'i32:7']", "[buffers]\nx = 'i32:4'"), first);
  EXPECT_NE(values("-3, 0.1, 'auto', ['auto', 'i32:8']"), first);
}

}  // namespace
}  // namespace warpglass::launch
