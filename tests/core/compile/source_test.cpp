#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/compile/assembly.h"
#include "core/compile/source.h"
#include "tests/core/compile/fixtures.h"
#include "tests/support/refused.h"

namespace warpglass::compile {
namespace {

using ::testing::HasSubstr;
using testing::refused;
using ::testing::ThrowsMessage;

TEST_F(Compile, PtxOpensWithNoToolkitAndTheRestSayWhatIsMissing) {
  hide_toolkit();
  const Source source =
      open_source(folder.write("sub/K.PTX", kHeader + ".entry k() { ret; }\n.file 1 \"k.cu\"\n"), {}, 80, {});
  EXPECT_EQ(source.module.files.back(), folder.path() / "sub/k.cu");
  EXPECT_FALSE(assemble(source, 0, 80));
  EXPECT_THAT([&] { open_source(folder.write("k.cu", ""), {}, 80, {}); },
              ThrowsMessage<MissingToolError>(HasSubstr("CUDA Toolkit")));
  EXPECT_THAT([&] { open_source(folder.write("a.out", "\177ELF"), {}, 80, {}); },
              ThrowsMessage<MissingToolError>(HasSubstr("cuda-cuobjdump")));
  EXPECT_THAT([&] { open_source(folder.write("k.txt", "hello"), {}, 80, {}); },
              refused("is not CUDA source"));
}

TEST_F(Compile, AUtf16SourceIsRefusedBeforeNvccSeesIt) {
  hide_toolkit();
  EXPECT_THAT([&] { open_source(folder.write("k.cu", std::string("\xFF\xFE;\0", 4)), {}, 80, {}); },
              refused("is saved as UTF-16"));
}

}  // namespace
}  // namespace warpglass::compile
