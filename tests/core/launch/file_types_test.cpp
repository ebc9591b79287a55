#include <gmock/gmock.h>

#include "tests/core/launch/data_files.h"

namespace warpglass::launch {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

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

}  // namespace
}  // namespace warpglass::launch
