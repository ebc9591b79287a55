#include "core/compile/flags.h"

#include "core/compile/compile_commands.h"
#include "core/compile/ptxas_options.h"
#include "core/compile/toolkit.h"
#include "fixtures.h"

namespace warpglass::compile {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Flags flags_of(const std::vector<std::string>& words) {
  Flags flags;
  add_flags(flags, words, "/base");
  return flags;
}

TEST(Flags, AreSortedByHowTheyReachTheCompiler) {
  const Flags flags = flags_of({"-DA=$(x)",
                                "-D",
                                "B",
                                "-I inc",
                                "--include-path=/b",
                                "-std=c++17",
                                "--std",
                                "gnu++20",
                                "-O3",
                                "-G",
                                "-dc",
                                "-arch=sm_90a",
                                "--maxrregcount=40",
                                "-Xptxas",
                                "-v,--def-load-cache=cg -O1",
                                "-Xcompiler=-Wall,-fopenmp,-DC",
                                "-Xcompiler",
                                "-isystem",
                                "-Xcompiler",
                                "/c"});
  EXPECT_THAT(flags.preprocessor, ElementsAre("-DA=$(x)", "-DB", "-I/base/inc", "-I/b", "-DC", "-isystem/c"));
  EXPECT_THAT(flags.nvcc, ElementsAre("-rdc=true", "-maxrregcount=40"));
  EXPECT_THAT(flags.host, ElementsAre("-O3", "-fopenmp"));
  EXPECT_THAT(words_of(flags.ptxas), ElementsAre("-O=1", "-dlcm=cg", "-maxrregcount=40"));
  EXPECT_EQ(flags.cpp_standard, "gnu++20");
  EXPECT_EQ(flags.architecture->name(), "90a");
  EXPECT_TRUE(flags.is_debug);
}

TEST(Flags, ListsSplitAtCommasAsInNvcc) {
  EXPECT_THAT(flags_of({"-DA=1,B", "-DC=a\\,b", "-DD=\"x,y\"", "-Ia,b"}).preprocessor,
              ElementsAre("-DA=1", "-DB", "-DC=a,b", "-DD=\"x,y\"", "-I/base/a", "-I/base/b"));
  for (const char* whole : {"-DT=pair<int,int>", "-DSIZES=1,2", "-DF(a,b)=a", "-DG=f(a,b,c)"})
    EXPECT_THAT(flags_of({whole}).preprocessor, ElementsAre(whole));
  Flags host;
  add_build_flags(host, {"g++", "-DTYPES=int,float"}, "/");
  EXPECT_THAT(host.preprocessor, ElementsAre("-DTYPES=int,float"));
}

TEST(Flags, ThatCouldStartAProgramAreRefusedByName) {
  for (const char* flag : {"-ccbin=/bin/sh",
                           "-Xcompiler=-wrapper",
                           "--options-file=x",
                           "@x",
                           "-run",
                           "-D@x",
                           "-I",
                           "-include=@x",
                           "-std=c++17;id",
                           "-arch=sm_80`id`",
                           "-ftz=$(id)",
                           "other.cu",
                           "",
                           "-Xcompiler=@x",
                           "-Xcompiler=-fplugin=x.so",
                           "-Xcompiler=-B.",
                           "-Xcompiler=-specs=x",
                           "-fmodule-mapper=x",
                           "-march=$(id)",
                           "-Wp,-fplugin=x",
                           "-Wl,x",
                           "-Xptxas=-optf=x",
                           "-Xptxas=-dlcm=$(id)",
                           "-Xptxas=-o,x",
                           "-Xcompiler=-I",
                           "-maxrregcount=1;id"}) {
    EXPECT_THROW(flags_of({flag}), InputError) << flag;
  }
  EXPECT_THAT([] { flags_of({"-Xcompiler", "-O2,-wrapper"}); }, refused("'-Xcompiler -wrapper'"));
}

TEST(Flags, KeepTheirPathsWhenALaunchFileMoves) {
  const auto moved = [](const std::filesystem::path& path) { return "up/" + path.filename().string(); };
  EXPECT_THAT(with_paths({"-Ia,/b", "-Xcompiler", "-O2,-Ic", "-DA"}, "/base", moved),
              ElementsAre("-Iup/a,/b", "-Xcompiler", "-O2,-I\"up/c\"", "-DA"));
}

TEST_F(Compile, FlagsComeFromTheBuildNearTheSource) {
  const std::filesystem::path source = folder.write("src/k.cu", "");
  folder.write("build/includes.rsp", "-I\"../my include\"");
  folder.write("build/compile_commands.json", R"([
    {"directory": ".", "file": "../other/o.cu", "arguments": ["nvcc", "-DOTHER"]},
    {"directory": ".", "file": "../src/k.cu", "command":
     "ccache nvcc -DNAME=\\\"a\\\" '-DB=1 2' -ccbin g++ -Xcompiler -DHOST,-fplugin=x --options-file includes.rsp -arch=sm_52 -dlto -x cu -c k.cu -o k.o"}])");
  std::vector<std::string> notes;
  for (const std::filesystem::path& file : {source, folder.path() / "src/k.cuh"}) {
    const Flags flags = flags_from_build(file, {}, notes);
    EXPECT_THAT(flags.preprocessor,
                ElementsAre("-DNAME=\"a\"", "-DB=1 2", "-DHOST", HasSubstr("/../my include")));
    EXPECT_THAT(flags.host, IsEmpty());
    EXPECT_THAT(flags.offered_architectures, ElementsAre("sm_52"));
    EXPECT_EQ(flags.language, file == source ? "cu" : "");
  }
  EXPECT_THAT(notes, Contains(HasSubstr("build/compile_commands.json")));
  EXPECT_THAT(notes, Contains(HasSubstr(": -ccbin g++, -Xcompiler -fplugin=x, -dlto.")));
  EXPECT_THAT([&] { flags_from_build(folder.path() / "x.cu", folder.path() / "build", notes); },
              refused("has no command"));
  EXPECT_THAT([&] { flags_from_build(source, folder.write("bad.json", "[{}]"), notes); },
              refused("bad.json is not"));
}

TEST(Targets, AreTheDevicesOwnOrItsChoiceAmongTheBuilds) {
  const auto chosen = [](uint32_t device, std::vector<std::string> offered = {}, uint32_t version = 13) {
    std::vector<std::string> notes;
    const Toolkit toolkit{"", version, {75, 80, 86, 90, 100, 103, 120}};
    const std::string name =
        target_for(toolkit, {.offered_architectures = std::move(offered)}, device, notes).name();
    return notes.empty() ? name : name + " noted";
  };
  EXPECT_EQ(chosen(80), "80");
  EXPECT_EQ(chosen(90), "90a");
  EXPECT_EQ(chosen(90, {}, 11), "90");
  EXPECT_EQ(chosen(121), "120 noted");
  EXPECT_EQ(chosen(70), "75 noted");
  EXPECT_EQ(chosen(90, {"sm_80", "compute_90a", "sm_90"}), "90a");
  EXPECT_EQ(chosen(100, {"sm_80", "compute_90a"}), "80 noted");
  EXPECT_EQ(chosen(103, {"sm_100f", "sm_100a"}), "100f noted");
  EXPECT_EQ(chosen(120, {"sm_100f", "sm_52"}), "120a noted");
  EXPECT_EQ(chosen(86, {"all"}), "86");
  EXPECT_EQ(chosen(86, {"all-major"}), "80 noted");
}

// As nvdisasm shows them in the code of ptxas 13.0.
TEST(CacheOperators, GoWherePtxasPutsThem) {
  const std::string loads = "ld.global.u32 ld.u32 ldu.global.u32 ld.global.nc.u32 ld.global.ca.u32";
  const std::string exempt =
      " ld.volatile.global.u32 ld.relaxed.cta.u32 ld.global.L1::evict_last.u32 ld.shared::cta.u32 "
      "ld.param.u32 // ld.u32";
  EXPECT_EQ(with_cache_operators(loads + exempt, {{"-dlcm", "cg"}}),
            "ld.global.cg.u32 ld.cg.u32 ld.global.cg.u32 ld.global.nc.u32 ld.global.ca.u32" + exempt);
  EXPECT_EQ(with_cache_operators(loads + exempt, {{"-dlcm", "cg"}, {"-flcm", "cs"}}),
            "ld.global.cs.u32 ld.cs.u32 ld.global.cs.u32 ld.global.cs.nc.u32 ld.global.cs.u32" + exempt);
  EXPECT_EQ(with_cache_operators("st.global.u32 st.wb.u32 ld.u32", {{"-dscm", "wt"}}),
            "st.global.wt.u32 st.wb.u32 ld.u32");
}

}  // namespace
}  // namespace warpglass::compile
