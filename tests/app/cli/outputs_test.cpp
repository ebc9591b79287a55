// What commands may write over, and what they may write.

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/compile/tools.h"
#include "core/predict/stored_report.h"
#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/private_project.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Outputs : public ::testing::Test {
 protected:
  std::string path(const std::string& name) const { return folder.path() / name; }
  static std::string text_of(const std::string& file) { return read_file(file, 1 << 24); }

  std::string make_array(const std::string& name) const {
    EXPECT_EQ(warpglass({"predict", launch, "--dump", "y=" + path(name)}).status, done);
    return path(name);
  }

  static void expect_kept(const std::string& input, const Words& words) {
    const std::string before = text_of(input);
    const Result result = warpglass(words);
    EXPECT_EQ(result.status, bad_input) << words[0] << " " << input;
    EXPECT_THAT(result.err, HasSubstr("over the input"));
    EXPECT_EQ(text_of(input), before);
  }

  auto is_private() const {
    return AllOf(Not(HasSubstr("HOST_SECRET")), Not(HasSubstr(folder.path().string())));
  }

  testing::ScratchFolder folder;
  std::string launch = testing::write_private_project(folder);
  std::string out = path("out.json");
};

TEST_F(Outputs, NeverReplaceADataFile) {
  const std::string array = make_array("private/y.npy");
  expect_kept(array, {"sweep", launch, "--vary", "arg.0=auto," + array, "-o", array});
  testing::write_private_project(folder, "y.npy");
  std::filesystem::create_symlink(array, out);
  for (const std::string command : {"predict", "measure", "kernels"})
    expect_kept(array, {command, launch, "-o", out});
  expect_kept(array, {"predict", launch, "--dump", "y=" + array});
}

TEST_F(Outputs, NeverReplaceADeviceFileAPartOrAProgramsInput) {
  const std::string device = folder.write("device", "base = 'a100'\n");
  expect_kept(device, {"predict", launch, "--device", device, "-o", device});
  expect_kept(device, {"devices", device, "-o", device});
  ASSERT_EQ(warpglass({"sweep", launch, "--vary", "seed=1", "-o", out}).status, done);
  expect_kept(out, {"sweep", "--merge", out, "-o", out});
  expect_kept(out, {"run", path("private/k.cu"), "-o", out, "--", "--input=" + out});
}

TEST_F(Outputs, NeverReplaceAHeaderOrTheBuildsFlags) {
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

TEST_F(Outputs, NeverReplaceEachOtherOrAFileWithAJournalsName) {
  EXPECT_THAT(warpglass({"predict", launch, "-o", path("y.npy"), "--dump", "y=" + path("y.npy")}).err,
              HasSubstr("two outputs"));
  const std::string notes = folder.write("out.json.partial", "my notes\n");
  EXPECT_THAT(warpglass({"sweep", launch, "--vary", "seed=1", "-o", out}).err, HasSubstr("not the journal"));
  EXPECT_EQ(text_of(notes), "my notes\n");
}

TEST_F(Outputs, AReportHasDeviceCodeAloneAndTheRestIsFoundOnDisk) {
  ASSERT_EQ(warpglass({"predict", launch, "-o", out}).status, done);
  EXPECT_THAT(text_of(out), AllOf(HasSubstr("device comment"), is_private()));
  const report::Report report = report::read_report(out);
  const report::ListedFile& file = report.listing->files.at(0);
  EXPECT_EQ(file.file, "k.cu");
  EXPECT_EQ(report.kernels.at(0).lines.at(0).file, "k.cu");
  EXPECT_EQ(report.kernels.at(0).lines.at(0).text, "  y[threadIdx.x * 8] = 0;");
  EXPECT_EQ(find_whole_source(file, path("private/results")), testing::kPrivateSource);
  EXPECT_FALSE(find_whole_source({"k.cu", "\n\nother code\n", true}, path("private")));
}

TEST_F(Outputs, WholeSourcesAreEmbeddedOnRequest) {
  EXPECT_THAT(warpglass({"predict", launch, "--json", "--embed-sources"}).out,
              AllOf(HasSubstr("int main()"), Not(HasSubstr(folder.path().string()))));
}

TEST_F(Outputs, FaultsAndSweepsNameNoFolder) {
  const std::string array = make_array("y.npy");
  const std::string axis = "arg.0=f32:1," + array + "," + path("absent.npy");
  for (const char* format : {"--json", "--csv"}) {
    EXPECT_THAT(warpglass({"sweep", launch, "--vary", axis, format}).out,
                AllOf(HasSubstr("k.cu:5"), HasSubstr("cannot read absent.npy"), is_private()));
  }
  testing::write_private_project(folder, "f32:1");
  EXPECT_THAT(warpglass({"predict", launch, "--json"}).out, AllOf(HasSubstr("\"fault\""), is_private()));
}

TEST_F(Outputs, ShardsMergeAcrossFoldersButNotAcrossEdits) {
  const testing::ScratchFolder copy;
  const std::string source = path("private/k.ptx");
  const auto write_inputs = [&](const testing::ScratchFolder& to) {
    to.write("k.ptx", text_of(source));
    to.write("gpu.toml", "base = 'a100'\n");
    to.write("y.bin", std::string(1024, 'a'));
    return to.write("k.toml",
                    "source = 'k.ptx'\ndevice = 'gpu.toml'\n[buffers]\ny = { file = 'y.bin', type = 'f32' }\n"
                    "[[launch]]\ngrid = [1]\nblock = [32]\nregisters = 16\nargs = ['y']\n");
  };
  const auto shard = [&](const std::string& file, const std::string& number) {
    EXPECT_EQ(
        warpglass({"sweep", file, "--vary", "seed=1,2", "--shard", number + "/2", "-o", path(number)}).status,
        done);
    return path(number);
  };
  const std::string first = shard(write_inputs(folder), "1");
  EXPECT_EQ(warpglass({"sweep", "--merge", first, shard(write_inputs(copy), "2")}).status, done);
  for (const auto& [name, text, cause] : {std::tuple{"k.ptx", text_of(source) + "// edited\n", "k.ptx"},
                                          {"y.bin", std::string(1024, 'b'), "y.bin"},
                                          {"gpu.toml", "base = 't4'\n", "the device gpu"}}) {
    const std::string file = write_inputs(copy);
    copy.write(name, text);
    const Result result = warpglass({"sweep", "--merge", first, shard(file, "2")});
    EXPECT_EQ(result.status, bad_input);
    EXPECT_THAT(result.err, HasSubstr(std::string("another version of ") + cause));
  }
}

TEST_F(Outputs, ManyLaunchesAllKeepTheirCountsAndTheCostliestItsHeatmaps) {
  std::string text = "source = 'k.ptx'\n[buffers]\ny = 'f32:256'\n";
  for (int i = 0; i < 200; ++i)
    text += "[[launch]]\ngrid = [" + std::to_string(i == 150 ? 2 : 1) +
            "]\nblock = [32]\nregisters = 16\nargs = ['y']\n";
  ASSERT_EQ(warpglass({"predict", folder.write("private/many.toml", text), "-o", out}).status, done);
  const report::Report report = report::read_report(out);
  ASSERT_EQ(report.kernels.size(), 200);
  EXPECT_TRUE(report.kernels[0].sets && report.kernels[150].sets);
  EXPECT_TRUE(report.kernels[149].details_cut);
  EXPECT_EQ(report.kernels[149].lines.at(0).counters.at(report::counter::kStoreSectors), 32);
}

}  // namespace
}  // namespace warpglass::cli
