#include "core/base/short_paths.h"

#include <gtest/gtest.h>

#include "tests/support/scratch_folder.h"

namespace warpglass {
namespace {

TEST(ShortPaths, AFileKeepsOnlyTheFoldersThatTellItFromOthers) {
  const ShortPaths paths({"/people/ann/k.cu", "/people/ann/a/util.h", "/people/ann/b/util.h", "src/main.cu",
                          R"(build/C:\Users\ann\win.cu)"});
  EXPECT_EQ(paths.name_of("/people/ann/k.cu"), "k.cu");
  EXPECT_EQ(paths.name_of("/people/ann/b/util.h"), "b/util.h");
  EXPECT_EQ(paths.name_of("src/main.cu"), "src/main.cu");
  EXPECT_EQ(paths.name_of(R"(build/C:\Users\ann\win.cu)"), "win.cu");
}

TEST(ShortPaths, AFileBelowTheWorkingDirectoryIsNamedFromThere) {
  const testing::ScratchFolder folder;
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  const std::string file = std::filesystem::current_path() / "src/k.cu";
  const ShortPaths from_project({file});
  std::filesystem::current_path("/");
  const ShortPaths from_root({file});
  std::filesystem::current_path(before);
  EXPECT_EQ(from_project.name_of(file), "src/k.cu");
  EXPECT_EQ(from_root.name_of(file), "k.cu");
}

TEST(ShortPaths, AMessageLosesEveryFolderAndNothingElse) {
  const testing::ScratchFolder folder;
  const std::string spaced = folder.write("Ann Lee/build/compile_commands.json", "");
  const ShortPaths paths({"/no such/k.cu"});
  EXPECT_EQ(paths.in_message("Took the flags from " + spaced + "."),
            "Took the flags from compile_commands.json.");
  EXPECT_EQ(paths.in_message("/no such/k.cu.ptx:9 (/no such/k.cu:2): see '/x/y.h' and/or -I/x/inc"),
            "k.cu.ptx:9 (k.cu:2): see 'y.h' and/or -Iinc");
  for (const char* plain : {"n / 4 / 2", "(i)/4/2", "https://example.org/a/b", "a /b", "/"})
    EXPECT_EQ(paths.in_message(plain), plain);
  EXPECT_EQ(paths.in_user_text("x = a /b/c; // /no such/k.cu"), "x = a /b/c; // k.cu");
}

}  // namespace
}  // namespace warpglass
