#include <gmock/gmock.h>

#include "core/compile/source.h"
#include "tests/core/compile/fixtures.h"
#include "tests/support/refused.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using testing::refused;

TEST_F(WithNvcc, UnsavedTextReplacesASourceAndItsHeaders) {
  const std::string includes = "#include \"../near/a.h\"\n#include <b.h>\n";
  const std::string file = unsaved_file_key(folder.write("src/k.cu", includes));
  const std::string near = unsaved_file_key(folder.write("near/a.h", "#define A 1\n"));
  const std::string far = unsaved_file_key(folder.write("far/b.h", "#define B 1\n"));
  Options options{{"-I../far"}, folder.path() / "src"};
  options.unsaved_files = {{file, includes + "__global__ void k(int* a) { *a = A + B; }\n"},
                           {near, "#define A 12000\n"},
                           {far, "#define B 345\n"}};
  const Source source = open_source(file, options, 80, {});
  EXPECT_THAT(source.ptx_text, HasSubstr("12345"));
  EXPECT_EQ(source.texts, (UnsavedFiles{{file, options.unsaved_files[file]}}));
  EXPECT_EQ(source.includes.size(), 3U);
  EXPECT_EQ(fs::file_size(file), includes.size());

  options.unsaved_files[file] = "\n\nslip\n";
  EXPECT_THAT([&] { open_source(file, options, 80, {}); }, refused("\n" + file + ":3: error"));
  options.unsaved_files[file] = "#include \"" + near + "\"\n";
  EXPECT_THAT([&] { open_source(file, options, 80, {}); }, refused("only once they are saved"));
}

}  // namespace
}  // namespace warpglass::compile
