#include <gmock/gmock.h>

#include "core/compile/compile_commands.h"
#include "core/compile/source.h"
#include "tests/core/compile/fixtures.h"
#include "tests/support/refused.h"

namespace warpglass::compile {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::refused;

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

}  // namespace
}  // namespace warpglass::compile
