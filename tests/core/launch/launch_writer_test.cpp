#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/launch/launch_writer.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::launch {
namespace {

// Every key, as the writer lays it out.
constexpr auto kEveryKey = R"(source = "src/k \"1\".cu"
device = "gpus/mine.toml"

[compile]
flags = ["-DTILE=32", "-Iinclude", "-isystem", "include", "-I/opt/x", "-include", "cstdint"]
commands = "build"

[set]
"l1.index" = "hashed"
"l1.ways" = 8

[buffers]
z = { type = "f32", count = 4096, fill = "random", min = -1.5, max = "1e3", seed = 7, locks = false }
a = { type = "i32", shape = [4, 8], fill = "iota", step = 2, address = 0x7F00, pointers = true }
"odd.name" = { file = "data/x.npy" }
rows = { values = ["z+256", ["i32:1", "data/x.npy"], "null"] }
any = "auto"

[variables]
gain = { values = [1.5] }

[[launch]]
kernel = "reduce<float, 256>"
grid = [2, 1, 3]
block = [32, 8]
shared = 1024
registers = 40
args = [-4, 2.0, "0x10", "007", "18446744073709551615", true, "data/x.npy", ["z", "i32:100"]]

[[launch]]
threads = [1000]
args = []
)";

TEST(LaunchWriter, WritesEveryKeyThatWasRead) {
  const testing::ScratchFolder folder;
  const auto path = folder.write("a.toml", kEveryKey);
  EXPECT_EQ(launch_file_text(read_launch_file(path), folder.path()), kEveryKey);
  const LaunchFile file = read_launch_file(path);
  EXPECT_TRUE(is_as_written(path, file));
  EXPECT_FALSE(is_as_written(folder.write("b.toml", std::string(kEveryKey) + "# mine\n"), file));
  EXPECT_FALSE(is_as_written(folder.write("c.toml", "title = 'A device'\n"), file));
}

TEST(LaunchWriter, PathsFollowTheFileToAnotherFolderAndBack) {
  const testing::ScratchFolder folder;
  std::filesystem::create_directories(folder.path() / "deep/er");
  std::filesystem::create_directory_symlink("deep/er", folder.path() / "link");
  const std::string moved =
      launch_file_text(read_launch_file(folder.write("a.toml", kEveryKey)), folder.path() / "link");
  for (const char* text :
       {R"("../../src/k )", R"("../../gpus/mine.toml")", R"("../../build")",
        R"("-I../../include", "-isystem", "../../include", "-I/opt/x", "-include", "cstdint")",
        R"(file = "../../data/x.npy")", R"(true, "../../data/x.npy")"})
    EXPECT_THAT(moved, ::testing::HasSubstr(text));
  EXPECT_EQ(launch_file_text(read_launch_file(folder.write("link/b.toml", moved)), folder.path()), kEveryKey);
}

TEST(LaunchWriter, WrapsLongListsAndRefusesWhatCannotBeRead) {
  const testing::ScratchFolder folder;
  LaunchFile file{.source = folder.path() / "k.ptx",
                  .buffers = {{.name = "table", .values = std::vector<Argument>(9000, {"1234"})}},
                  .launches = {{}}};
  const auto path = folder.write("a.toml", launch_file_text(file, folder.path()));
  EXPECT_EQ(read_launch_file(path).buffers.at(0).values.size(), 9000);
  file.source = folder.path() / "\xff.ptx";
  EXPECT_THROW(launch_file_text(file, folder.path()), InputError);
}

}  // namespace
}  // namespace warpglass::launch
