#include "app/ui/export/export_command.h"
#include "core/base/errors.h"
#include "tests/app/ui/explore/arrays_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class ArraysCommand : public Exploring {
 protected:
  ExportRequest request_for(const char* file) const {
    return {.input = fs::path(kExamples) / "transpose_tiled.toml",
            .targets = {"arrays=" + (folder.path() / file).string()}};
  }
};

TEST_F(ArraysCommand, WritesAsManyFramesAsThereAreSteps) {
  ExportRequest request = request_for("f.png");
  request.choices = {{"step", "barrier"}};
  request.block = 7;
  request.frames = 5;
  export_figures(request);
  EXPECT_NE(read_file(folder.path() / "f-0001.png", 1 << 26),
            read_file(folder.path() / "f-0002.png", 1 << 26));
  EXPECT_FALSE(fs::exists(folder.path() / "f-0003.png"));
}

TEST_F(ArraysCommand, WritesTheCellsOfABuffer) {
  ExportRequest request = request_for("out.csv");
  request.input = fs::path(kExamples) / "matmul.toml";
  request.buffer = "c";
  export_figures(request);
  const std::string text = read_file(folder.path() / "out.csv", 1 << 26);
  EXPECT_EQ(std::ranges::count(text, '\n'), 1 + 256 * 256);
  EXPECT_THAT(text, HasSubstr("\nc,global,17,40,1,1,1,1,18,0,"));
}

TEST_F(ArraysCommand, RefusesABlockOutsideTheGridAndFramesOfAnotherKind) {
  ExportRequest request = request_for("f.pdf");
  request.block = 1024;
  EXPECT_THAT([&] { export_figures(request); }, ThrowsMessage<InputError>(HasSubstr("1,024 blocks")));
  request.block = 0;
  request.frames = 2;
  EXPECT_THAT([&] { export_figures(request); }, ThrowsMessage<InputError>(HasSubstr("PATH.png")));
}

}  // namespace
}  // namespace warpglass::ui
