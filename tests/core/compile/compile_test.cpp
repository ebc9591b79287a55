#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/compile/cache.h"
#include "core/compile/join.h"
#include "core/compile/registers.h"
#include "core/compile/tools.h"
#include "core/ptx/signature.h"
#include "fixtures.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST_F(Compile, ADamagedOrUnwritableCacheIsAMiss) {
  const CacheEntry entry = {"two\nlines", "", std::string(1, '\0')};
  store_cached("key", entry);
  EXPECT_EQ(find_cached("key"), entry);
  EXPECT_FALSE(find_cached("other"));
  for (const auto& file : fs::recursive_directory_iterator(folder.path())) {
    if (file.is_regular_file()) fs::resize_file(file, file.file_size() - 3);
  }
  EXPECT_FALSE(find_cached("key"));
  set("XDG_CACHE_HOME", folder.write("not-a-folder", ""));
  store_cached("key", entry);
  EXPECT_FALSE(find_cached("key"));
}

TEST_F(Compile, PtxOpensWithNoToolkitAndTheRestSayWhatIsMissing) {
  hide_toolkit();
  const Source source =
      open_source(folder.write("sub/K.PTX", kHeader + ".entry k() { ret; }\n.file 1 \"k.cu\"\n"), {}, 80, {});
  EXPECT_EQ(source.module.files.back(), folder.path() / "sub/k.cu");
  EXPECT_FALSE(register_use(source, 0, 80));
  EXPECT_THAT([&] { open_source(folder.write("k.cu", ""), {}, 80, {}); },
              ThrowsMessage<MissingToolError>(HasSubstr("CUDA Toolkit")));
  EXPECT_THAT([&] { open_source(folder.write("a.out", "\177ELF"), {}, 80, {}); },
              ThrowsMessage<MissingToolError>(HasSubstr("cuda-cuobjdump")));
  EXPECT_THAT([&] { open_source(folder.write("k.txt", "hello"), {}, 80, {}); },
              refused("is not CUDA source"));
}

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

TEST_F(WithNvcc, NamesAndDefinesStayText) {
  const std::string odd = "a $(exit 1) `b` 'c'; \"é\", d";
  folder.write(odd + "/include/value.h", "#define VALUE 12345\n");
  const fs::path file = folder.write(
      odd + "/" + odd + ".cu",
      "\xEF\xBB\xBF#include <value.h>\r\n__global__ void k(int* a) { *a = VALUE + sizeof TEXT; }\r\n");
  const Source source = open_source(file, {{"-Iinclude", "-DTEXT=\"$(x),`y`\""}, file.parent_path()}, 80, {});
  EXPECT_THAT(source.ptx_text, HasSubstr("12354"));
  EXPECT_THAT(source.module.files, Contains(fs::canonical(file)));
  EXPECT_TRUE(register_use(source, 0, 80));
}

TEST_F(WithNvcc, AWarmRunStartsNothingAndAChangedHeaderIsSeen) {
  script("bin/nvcc", "echo >> \"$CUDA_HOME/runs\"; exec '" + find_tool("nvcc")->string() + "' \"$@\"");
  set("CUDA_HOME", folder.path());
  const fs::path file =
      folder.write("k.cu", "#include \"my value.h\"\n__global__ void k(int* a) { *a = VALUE; }\n");
  folder.write("my value.h", "#define VALUE 11111\n");
  const std::string cold = open_source(file, {}, 80, {}).ptx_text;
  folder.write("unrelated.h", "");
  const uint64_t runs = fs::file_size(folder.path() / "runs");
  EXPECT_EQ(open_source(file, {}, 80, {}).ptx_text, cold);
  EXPECT_EQ(fs::file_size(folder.path() / "runs"), runs);
  folder.write("my value.h", "#define VALUE 22222\n");
  EXPECT_THAT(open_source(file, {}, 80, {}).ptx_text, HasSubstr("22222"));
}

TEST_F(WithNvcc, AHeaderThatAppearsOrHidesAnotherIsSeen) {
  const fs::path file = folder.write("k.cu", R"(#include "sub/a.h"
#define OPTIONAL <b.h>
#if __has_include(OPTIONAL)
#define B 1
#else
#define B 0
#endif
__global__ void k(int* a) { *a = A + B; })");
  folder.write("second/sub/a.h", "#define A 11110\n");
  const auto compiled = [&] {
    return open_source(file, {{"-Ifirst,second"}, folder.path()}, 80, {}).ptx_text;
  };
  EXPECT_THAT(compiled(), HasSubstr("11110"));
  folder.write("first/sub/a.h", "#define A 22220\n");
  EXPECT_THAT(compiled(), HasSubstr("22220"));
  folder.write("second/b.h", "");
  EXPECT_THAT(compiled(), HasSubstr("22221"));
}

TEST_F(WithNvcc, FlagsReachTheDeviceCode) {
  const fs::path file = folder.write("k.cu", R"(
static_assert(__cplusplus >= 202002L && _OPENMP && A + B == 3);
__global__ void k(int* a) { a[0] = a[1]; })");
  set("NVCC_APPEND_FLAGS", "-Xptxas -dscm=cs");
  const Options options{
      {"-std=gnu++2a", "-Xcompiler", "-Wall,-fopenmp", "-DA=1,B=2", "-Xptxas=-dlcm=cg,-O2"}};
  const Source source = open_source(file, options, 90, {});
  EXPECT_THAT(source.ptx_text,
              AllOf(HasSubstr("ld.global.cg."), HasSubstr("st.global.cs."), HasSubstr("sm_90a")));
  EXPECT_TRUE(register_use(source, 0, 90));
}

TEST_F(WithNvcc, DraftsStandInForASourceAndItsHeaders) {
  const std::string includes = "#include \"../near/a.h\"\n#include <b.h>\n";
  const std::string file = unsaved_file_key(folder.write("src/k.cu", includes));
  const std::string near = unsaved_file_key(folder.write("near/a.h", "#define A 1\n"));
  const std::string far = unsaved_file_key(folder.write("far/b.h", "#define B 1\n"));
  Options options{{"-I../far"}, folder.path() / "src"};
  options.unsaved_files = {{file, includes + "__global__ void k(int* a) { *a = A + B; }\n"},
                           {near, "#define A 12000\n"},
                           {far, "#define B 345\n"}};
  const Source source = open_source(file, options, 80, {});
  EXPECT_THAT(source.ptx_text, HasSubstr("12345"));
  EXPECT_EQ(source.texts, (UnsavedFiles{{file, options.unsaved_files[file]}}));
  EXPECT_EQ(source.includes.size(), 3U);
  EXPECT_EQ(fs::file_size(file), includes.size());

  options.unsaved_files[file] = "\n\nslip\n";
  EXPECT_THAT([&] { open_source(file, options, 80, {}); }, refused("\n" + file + ":3: error"));
  options.unsaved_files[file] = "#include \"" + near + "\"\n";
  EXPECT_THAT([&] { open_source(file, options, 80, {}); }, refused("only once they are saved"));
}

TEST_F(WithNvcc, InstantiatesATemplateInAHeaderWithOldHostCode) {
  const fs::path file = folder.write("old.cuh", R"(
constexpr int kStep = 2;
namespace { __global__ void unnamed() {} }
template <int Step, typename T = int> __global__ void mark(T* a) { a[threadIdx.x * Step] = 1; }
inline int wait(cudaDeviceProp p) { cudaThreadSynchronize(); return p.clockRate; }
)");
  const Source source = open_source(file, {}, 80, {"mark<kStep>"});
  const uint32_t kernel = ptx::find_kernel(source.module, source.instances.at("mark<kStep>"));
  EXPECT_EQ(ptx::signature_of(source.module, kernel).name, "mark<2, int>");
  EXPECT_THAT(source.notes, Contains(HasSubstr("Instantiated mark<kStep>")));
  EXPECT_THAT([&] { open_source(file, {}, 80, {"mark<1>;\n#include <x>"}); },
              refused("is not a kernel's name"));
}

TEST_F(WithNvcc, ErrorsNameTheUsersLine) {
  const fs::path file = folder.write("typo.cu", "__global__ void k() {\n  nonesuch = 1;\n}\n");
  EXPECT_THAT([&] { open_source(file, {}, 80, {}); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("typo.cu:2: error"), HasSubstr("nonesuch"))));
}

TEST_F(WithNvcc, PtxasCountsRegistersAndSpillsEvenOfADebugBuild) {
  const fs::path file = folder.write("k.cu", R"(__global__ void k(volatile float* a) {
  float kept[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) kept[i] = a[i];
#pragma unroll
  for (int i = 0; i < 64; ++i) a[i] = kept[63 - i];
})");
  const auto tight = register_use(open_source(file, {{"-maxrregcount=32"}}, 80, {}), 0, 80);
  ASSERT_TRUE(tight);
  EXPECT_EQ(tight->registers, 32U);
  EXPECT_GT(tight->spill_bytes, 0U);
  const Source debug = open_source(file, {{"-G"}}, 80, {});
  EXPECT_THAT(debug.ptx_text, HasSubstr("debug"));
  EXPECT_TRUE(register_use(debug, 0, 80));
  const Source future =
      open_source(folder.write("f.ptx", ".version 99.0\n.target sm_80\n.entry k() { ret; }"), {}, 80, {});
  EXPECT_TRUE(register_use(future, 0, 80));
  const Source linked =
      open_source(folder.write("l.ptx", kHeader + ".extern .func f();\n.entry k() { call f; }"), {}, 80, {});
  EXPECT_TRUE(register_use(linked, 1, 80));
}

}  // namespace
}  // namespace warpglass::compile
