#include <gmock/gmock.h>

#include "tests/app/cli/command_fixture.h"
#include "tests/app/cli/outputs_fixture.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::cli {
namespace {

using ::testing::HasSubstr;

using Shards = Outputs;

TEST_F(Shards, ShardsMergeAcrossFoldersButNotAcrossEdits) {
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

}  // namespace
}  // namespace warpglass::cli
