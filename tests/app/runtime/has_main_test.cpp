#include <gmock/gmock.h>

#include "core/program/build.h"
#include "core/program/program.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::program {
namespace {

TEST(HasMain, SeesOnlyADefinition) {
  const testing::ScratchFolder folder;
  for (const char* text : {"int main() {}", "\xEF\xBB\xBFint\r\nmain (int, char**)\r\n{",
                           "char c = '\"'; auto main() -> int {}"})
    EXPECT_TRUE(has_main(folder.write("a.cu", text))) << text;
  for (const char* text :
       {"// int main() {}", "/* int main() {", "f(\"\\\" int main() {\");", "int main();", "int domain() {}"})
    EXPECT_FALSE(has_main(folder.write("a.cu", text))) << text;
  EXPECT_FALSE(has_main(folder.path() / "absent.cu"));
}

}  // namespace
}  // namespace warpglass::program
