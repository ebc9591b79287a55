#include <gmock/gmock.h>

#include <cstdlib>
#include <map>
#include <thread>

#include "core/compile/cache.h"
#include "core/compile/compile_commands.h"
#include "core/compile/join.h"
#include "core/compile/process.h"
#include "core/compile/registers.h"
#include "core/compile/tools.h"
#include "core/ptx/parser.h"
#include "core/ptx/signature.h"
#include "core/support/errors.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

auto refused(const std::string& cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); }

const std::string kHeader = ".version 7.0\n.target sm_75\n.address_size 64\n";

/// Gives each test its own cache, and puts the environment back.
class Compile : public ::testing::Test {
 protected:
  void SetUp() override { set("XDG_CACHE_HOME", folder.path() / "cache"); }
  void TearDown() override {
    for (const auto& [name, value] : saved_) {
      value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
    }
  }
  void set(const std::string& name, const std::string& value) {
    saved_.emplace(name, environment(name.c_str()));
    setenv(name.c_str(), value.c_str(), 1);
  }
  void hide_toolkit() {
    set("CUDA_HOME", folder.path());
    set("PATH", folder.path());
  }
  void script(const std::string& name, const std::string& body) const {
    fs::permissions(folder.write(name, "#!/bin/sh\n" + body), fs::perms::owner_all);
  }

  testing::ScratchFolder folder;

 private:
  std::map<std::string, std::string> saved_;
};

class WithNvcc : public Compile {
 protected:
  void SetUp() override {
    if (!find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
    Compile::SetUp();
  }
};

TEST(Flags, AreSortedByHowTheyReachTheCompiler) {
  Flags flags;
  add_flags(flags,
            {"-DA=$(x)", "-D", "B", "-I inc", "--include-path=/b", "-std=c++17", "--std", "c++20", "-O3",
             "-G", "-arch=sm_90a", "--maxrregcount=40"},
            "/base");
  EXPECT_THAT(flags.preprocessor, ElementsAre("-DA=$(x)", "-DB", "-I/base/inc", "-I/b"));
  EXPECT_THAT(flags.nvcc, ElementsAre("-std=c++20"));
  EXPECT_EQ(flags.architecture, "90a");
  EXPECT_EQ(flags.most_registers, 40U);
  EXPECT_TRUE(flags.is_debug);
}

TEST(Flags, ThatCouldStartAProgramAreRefused) {
  for (const char* flag :
       {"-ccbin=/bin/sh", "-Xcompiler=-wrapper", "--options-file=x", "@x", "-run", "-D@x", "-I",
        "-include=@x", "-std=c++17;id", "-arch=sm_80`id`", "-ftz=$(id)", "other.cu", ""}) {
    Flags flags;
    EXPECT_THROW(add_flags(flags, {flag}, "/"), InputError) << flag;
  }
}

TEST_F(Compile, FlagsComeFromTheBuildNearTheSource) {
  const fs::path source = folder.write("src/k.cu", "");
  folder.write("build/includes.rsp", "-I\"../my include\"");
  folder.write("build/compile_commands.json", R"([
    {"directory": ".", "file": "../other/o.cu", "arguments": ["nvcc", "-DOTHER"]},
    {"directory": ".", "file": "../src/k.cu", "command":
     "nvcc -DNAME=\\\"a\\\" '-DB=1 2' -ccbin g++ -Xcompiler -DHOST --options-file includes.rsp -arch=sm_52 -c k.cu"}])");
  std::vector<std::string> notes;
  for (const fs::path& file : {source, folder.path() / "src/k.cuh"}) {
    const Flags flags = flags_from_build(file, {}, notes);
    EXPECT_THAT(flags.preprocessor, ElementsAre("-DNAME=\"a\"", "-DB=1 2", HasSubstr("/../my include")));
    EXPECT_EQ(flags.architecture, "");
  }
  EXPECT_THAT(notes, Contains(HasSubstr("build/compile_commands.json")));
  EXPECT_THAT([&] { flags_from_build(folder.path() / "x.cu", folder.path() / "build", notes); },
              refused("has no command"));
  EXPECT_THAT([&] { flags_from_build(source, folder.write("bad.json", "[{}]"), notes); },
              refused("bad.json is not"));
}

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

TEST_F(Compile, ArgumentsReachAProgramAsTheyAre) {
  const Outcome outcome = run_program(
      "/bin/sh", {"-c", "echo \"$0\"; echo $TMPDIR >&2; exit 3", "a $(b) \"c\""}, folder.path(), 600s, {});
  EXPECT_FALSE(outcome.succeeded);
  EXPECT_EQ(outcome.output, "a $(b) \"c\"\n" + folder.path().string() + "\n");
  EXPECT_TRUE(run_program("/bin/sh", {"-c", "sleep 600"}, folder.path(), 1ms, {}).timed_out);
  EXPECT_THROW(run_program(folder.path() / "absent", {}, folder.path(), 600s, {}), MissingToolError);
}

TEST_F(Compile, AStopKillsTheProgramsChildrenToo) {
  std::stop_source stop;
  const std::jthread stopper([&] {
    while (!fs::exists(folder.path() / "started")) std::this_thread::sleep_for(1ms);
    stop.request_stop();
  });
  EXPECT_THROW(run_program("/bin/sh", {"-c", "flock lock sh -c 'touch started; sleep 600' & wait"},
                           folder.path(), 600s, stop.get_token()),
               Cancelled);
  EXPECT_TRUE(run_program("/bin/sh", {"-c", "flock lock true"}, folder.path(), 120s, {}).succeeded);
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
  const auto module = [&](const std::string& name, const std::string& target) {
    folder.write("modules/" + name + target + ".ptx",
                 ".version 8.0\n.target " + target + "\n.address_size 64\n.entry " + name + "() { ret; }\n");
  };
  for (const char* target : {"sm_75", "sm_80", "sm_90"}) module("a", target);
  module("b", "sm_90");
  script("bin/cuobjdump", "cp \"$CUDA_HOME\"/modules/* .");
  set("CUDA_HOME", folder.path());
  const fs::path binary = folder.write("a.out", "\177ELF");
  const Source all = open_source(binary, {}, 86, {});
  EXPECT_EQ(all.module.target, "sm_80");
  EXPECT_EQ(ptx::kernels_of(all.module).size(), 2U);
  EXPECT_EQ(open_source(binary, {}, 86, {"b"}).module.functions.size(), 1U);
}

TEST(Join, KeepsEachModulesReferences) {
  Source source;
  const std::string text = kHeader + ".global .u32 v;\n.entry k() { .reg .b64 r;\nmov.u64 r, v; }";
  for (int i = 0; i < 2; ++i) append_module(source, ptx::parse(text, "m.ptx"), text);
  const ptx::Instruction& second = source.module.functions.at(1).instructions.at(0);
  EXPECT_EQ(second.operands[1].index, 1U);
  EXPECT_EQ(second.ptx_line, 12U);
  EXPECT_EQ(source.parts.at(1).first_byte, text.size() + 1);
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
}

TEST_F(WithNvcc, AWarmRunStartsNothingAndAChangedHeaderIsSeen) {
  script("bin/nvcc", "echo >> \"$CUDA_HOME/runs\"; exec '" + find_tool("nvcc")->string() + "' \"$@\"");
  set("CUDA_HOME", folder.path());
  const fs::path file =
      folder.write("k.cu", "#include \"my value.h\"\n__global__ void k(int* a) { *a = VALUE; }\n");
  folder.write("my value.h", "#define VALUE 11111\n");
  const std::string cold = open_source(file, {}, 80, {}).ptx_text;
  const uint64_t runs = fs::file_size(folder.path() / "runs");
  EXPECT_EQ(open_source(file, {}, 80, {}).ptx_text, cold);
  EXPECT_EQ(fs::file_size(folder.path() / "runs"), runs);
  folder.write("my value.h", "#define VALUE 22222\n");
  EXPECT_THAT(open_source(file, {}, 80, {}).ptx_text, HasSubstr("22222"));
}

TEST_F(WithNvcc, DraftsStandInForASourceAndItsHeaders) {
  const std::string includes = "#include \"../near/a.h\"\n#include <b.h>\n";
  const std::string file = draft_key(folder.write("src/k.cu", includes));
  const std::string near = draft_key(folder.write("near/a.h", "#define A 1\n"));
  const std::string far = draft_key(folder.write("far/b.h", "#define B 1\n"));
  Options options{{"-I../far"}, folder.path() / "src"};
  options.drafts = {{file, includes + "__global__ void k(int* a) { *a = A + B; }\n"},
                    {near, "#define A 12000\n"},
                    {far, "#define B 345\n"}};
  const Source source = open_source(file, options, 80, {});
  EXPECT_THAT(source.ptx_text, HasSubstr("12345"));
  EXPECT_EQ(source.texts, (Drafts{{file, options.drafts[file]}}));
  EXPECT_EQ(source.includes.size(), 3U);
  EXPECT_EQ(fs::file_size(file), includes.size());

  options.drafts[file] = "\n\nslip\n";
  EXPECT_THAT([&] { open_source(file, options, 80, {}); }, refused("\n" + file + ":3: error"));
  options.drafts[file] = "#include \"" + near + "\"\n";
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
  EXPECT_FALSE(register_use(future, 0, 80));
}

}  // namespace
}  // namespace warpglass::compile
