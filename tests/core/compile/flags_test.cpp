#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/compile/flags.h"
#include "core/compile/ptxas_options.h"
#include "tests/support/refused.h"

namespace warpglass::compile {
namespace {

using ::testing::ElementsAre;
using testing::refused;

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

}  // namespace
}  // namespace warpglass::compile
