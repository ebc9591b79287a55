#include <gmock/gmock.h>

#include "core/compile/cache.h"
#include "core/compile/source.h"
#include "tests/core/compile/fixtures.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

TEST_F(Compile, ADamagedOrUnwritableCacheIsAMiss) {
  const CacheEntry entry = {"two\nlines", "", std::string(1, '\0')};
  store_cached("key", entry);
  EXPECT_EQ(find_cached("key"), entry);
  EXPECT_FALSE(find_cached("other"));
  for (const auto& file : fs::recursive_directory_iterator(folder.path())) {
    if (file.is_regular_file()) fs::resize_file(file, file.file_size() - 3);
  }
  EXPECT_FALSE(find_cached("key"));
  set("XDG_CACHE_HOME", folder.write("not-a-folder", ""));
  store_cached("key", entry);
  EXPECT_FALSE(find_cached("key"));
}

TEST_F(WithNvcc, AWarmRunStartsNothingAndAChangedHeaderIsSeen) {
  script("bin/nvcc", "echo >> \"$CUDA_HOME/runs\"; exec '" + find_tool("nvcc")->string() + "' \"$@\"");
  set("CUDA_HOME", folder.path());
  const fs::path file =
      folder.write("k.cu", "#include \"my value.h\"\n__global__ void k(int* a) { *a = VALUE; }\n");
  folder.write("my value.h", "#define VALUE 11111\n");
  const std::string cold = open_source(file, {}, 80, {}).ptx_text;
  folder.write("unrelated.h", "");
  const uint64_t runs = fs::file_size(folder.path() / "runs");
  EXPECT_EQ(open_source(file, {}, 80, {}).ptx_text, cold);
  EXPECT_EQ(fs::file_size(folder.path() / "runs"), runs);
  folder.write("my value.h", "#define VALUE 22222\n");
  EXPECT_THAT(open_source(file, {}, 80, {}).ptx_text, HasSubstr("22222"));
}

TEST_F(WithNvcc, AHeaderThatAppearsOrHidesAnotherIsSeen) {
  const fs::path file = folder.write("k.cu", R"(#include "sub/a.h"
#define OPTIONAL <b.h>
#if __has_include(OPTIONAL)
#define B 1
#else
#define B 0
#endif
__global__ void k(int* a) { *a = A + B; })");
  folder.write("second/sub/a.h", "#define A 11110\n");
  const auto compiled = [&] {
    return open_source(file, {{"-Ifirst,second"}, folder.path()}, 80, {}).ptx_text;
  };
  EXPECT_THAT(compiled(), HasSubstr("11110"));
  folder.write("first/sub/a.h", "#define A 22220\n");
  EXPECT_THAT(compiled(), HasSubstr("22220"));
  folder.write("second/b.h", "");
  EXPECT_THAT(compiled(), HasSubstr("22221"));
}

}  // namespace
}  // namespace warpglass::compile
