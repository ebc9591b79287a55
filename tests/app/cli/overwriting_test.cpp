#include <gmock/gmock.h>

#include <filesystem>

#include "core/compile/tools.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/cli/outputs_fixture.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using Overwriting = Outputs;

TEST_F(Overwriting, NeverReplaceADataFile) {
  const std::string array = make_array("private/y.npy");
  expect_kept(array, {"sweep", launch, "--vary", "arg.0=auto," + array, "-o", array});
  testing::write_private_project(folder, "y.npy");
  std::filesystem::create_symlink(array, out);
  for (const std::string command : {"predict", "measure", "kernels"})
    expect_kept(array, {command, launch, "-o", out});
  expect_kept(array, {"predict", launch, "--dump", "y=" + array});
}

TEST_F(Overwriting, NeverReplaceADeviceFileAPartOrAProgramsInput) {
  const std::string device = folder.write("device", "base = 'a100'\n");
  expect_kept(device, {"predict", launch, "--device", device, "-o", device});
  expect_kept(device, {"devices", device, "-o", device});
  ASSERT_EQ(warpglass({"sweep", launch, "--vary", "seed=1", "-o", out}).status, done);
  expect_kept(out, {"sweep", "--merge", out, "-o", out});
  expect_kept(out, {"run", path("private/k.cu"), "-o", out, "--", "--input=" + out});
}

TEST_F(Overwriting, NeverReplaceAHeaderOrTheBuildsFlags) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  const std::string header = folder.write("table.def", "#define N 1\n");
  const std::string source = folder.write("a.cu", "#include \"table.def\"\n__global__ void k() {}\n");
  const std::string flags =
      folder.write("compile_commands.json",
                   R"([{"directory": ")" + path("") + R"(", "file": "a.cu", "command": "nvcc -c a.cu"}])");
  const Words predict = {"predict", source, "--grid", "1", "--block", "1"};
  for (const std::string& input : {header, flags}) {
    Words words = predict;
    words.insert(words.end(), {"-o", input});
    expect_kept(input, words);
  }
  EXPECT_THAT(warpglass(predict, {"--json"}).out,
              AllOf(HasSubstr("from compile_commands.json"), is_private()));
}

TEST_F(Overwriting, NeverReplaceEachOtherOrAFileWithAJournalsName) {
  EXPECT_THAT(warpglass({"predict", launch, "-o", path("y.npy"), "--dump", "y=" + path("y.npy")}).err,
              HasSubstr("two outputs"));
  const std::string notes = folder.write("out.json.partial", "my notes\n");
  EXPECT_THAT(warpglass({"sweep", launch, "--vary", "seed=1", "-o", out}).err, HasSubstr("not the journal"));
  EXPECT_EQ(text_of(notes), "my notes\n");
}

}  // namespace
}  // namespace warpglass::cli
