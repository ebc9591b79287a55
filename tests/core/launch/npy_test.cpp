#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/launch/npy.h"
#include "tests/core/launch/binding.h"
#include "tests/support/refused.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::launch {
namespace {

using ::testing::ElementsAre;
using testing::refused;

TEST_F(Binding, ReadsRawFilesAndWhatItDumps) {
  const std::vector<int32_t> values = {1, 2, 3, 4, 5, -6};
  write_npy(folder.path() / "M.NPY", {.element_type = "i32", .shape = {2, 3}},
            std::as_bytes(std::span(values)));
  folder.write("raw.bin", "\1\2\3\4");
  const Workload workload = with("[buffers]\nm = 'M.NPY'\nraw = { file = 'raw.bin', type = 'u16' }");
  EXPECT_EQ(contents<int32_t>(workload, "m"), values);
  EXPECT_THAT(named(workload, "m").shape, ElementsAre(2, 3));
  EXPECT_EQ(read_npy_header(folder.path() / "M.NPY").data_offset % 64, 0U);
  EXPECT_THAT(contents<uint16_t>(workload, "raw"), ElementsAre(0x0201, 0x0403));
}

TEST(Npy, RefusesWhatItWouldMisread) {
  const testing::ScratchFolder folder;
  const auto read = [&](const std::string& bytes) { return read_npy_header(folder.write("a.npy", bytes)); };
  EXPECT_EQ(read(npy("'|b1'", "()", "1")).type->name, "bool");
  EXPECT_EQ(read(npy("'<f2'", "(1, 2)", "1234", "True")).data_bytes, 4U);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {npy("'<f4'", "(2,)", "1234567"), "truncated"},
      {npy("'<f4'", "(1,)", "12345"), "too long"},
      {npy("'>f4'", "(1,)", "1234"), "big-endian"},
      {npy("'|O'", "(1,)", "12345678"), "Python objects"},
      {npy("'<c8'", "(1,)", "12345678"), "'<c8'"},
      {npy("[('x', '<f4')]", "(1,)", "1234"), "records"},
      {npy("'|u1'", "(2, 2)", "1234", "True"), "Fortran order"},
      {npy("'|u1'", "(4294967296, 4294967296)", ""), "truncated"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { read(one.first); }, refused(one.second));
  const std::string whole = npy("'<i4'", "(1,)", "1234");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(read(whole.substr(0, size)), InputError) << size;
}

}  // namespace
}  // namespace warpglass::launch
