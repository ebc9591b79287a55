#include <gmock/gmock.h>

#include "core/launch/contents.h"
#include "core/launch/launch_writer.h"
#include "tests/core/launch/data_files.h"

namespace warpglass::launch {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(DataFiles, NewContentsGoWhereverTheBufferIsMade) {
  const Workload workload = bind_to(
      ".const .align 4 .b8 table[64];\n.entry _Z1kPiS_4View(.param .u64 a, .param .u64 b, .param .align 8 "
      ".b8 v[16]) { ret; }",
      "'x', 'auto', ['i32:7', ['auto']]", "[buffers]\nx = { type = 'i32', shape = [2, 8], locks = false }");
  for (const char* name : {"x", "table", "arg1", "arg2.1.0"})
    set_contents(file, workload, workload.find_buffer(name).value(), "i32:16:iota");
  EXPECT_THAT(
      launch_file_text(file, folder.path()),
      AllOf(HasSubstr(R"(x = { type = "i32", count = 16, shape = [2, 8], fill = "iota", locks = false })"),
            HasSubstr("[variables]\ntable = { type = \"i32\", count = 16, fill = \"iota\" }"),
            HasSubstr(R"(args = ["x", "i32:16:iota", ["i32:7", ["i32:16:iota"]]])")));

  const Workload numba = bind_to(kNumbaEntry, "1, 'f32:4', 'i32:4'");
  set_contents(file, numba, 1, "i32:4:iota");
  EXPECT_EQ(file.launches[0].arguments.at(2).text, "i32:4:iota");
}

}  // namespace
}  // namespace warpglass::launch
