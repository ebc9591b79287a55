#include <gmock/gmock.h>

#include "core/base/files.h"
#include "tests/support/refused.h"
#include "tests/support/scratch_folder.h"

namespace warpglass {
namespace {

using testing::refused;

TEST(Files, TextIsDecodedByItsByteOrderMark) {
  using namespace std::string_literals;
  const testing::ScratchFolder folder;
  for (const std::string& bytes :
       {"é\r\n"s, "\xEF\xBB\xBFé\r\n"s, "\xFF\xFE\xE9\0\r\0\n\0"s, "\xFE\xFF\0\xE9\0\r\0\n"s})
    EXPECT_EQ(read_text_file(folder.write("a", bytes), 100), "é\r\n");
  EXPECT_EQ(decode_text("caf\xE9", "a"), "caf\xE9") << "nvcc accepts Latin-1 in comments";
  EXPECT_THAT([] { decode_text("\xFF\xFEx", "a"); }, refused("a is not valid UTF-16"));
}

TEST(Files, ReadsAreBounded) {
  const testing::ScratchFolder folder;
  const auto path = folder.write("a", "12345");
  EXPECT_THAT([&] { read_file(path, 4); }, refused("limit"));
  EXPECT_EQ(first_bytes(path, 4), "1234");
  EXPECT_EQ(first_bytes(folder.path(), 4), "");
}

TEST(Files, CheckingAnOutputLeavesNothingBehind) {
  const testing::ScratchFolder folder;
  check_writable(folder.path() / "new.json");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THAT([&] { check_writable(folder.path() / "absent/new.json"); }, refused("No such file"));
  EXPECT_THAT([&] { check_writable(folder.path()); }, refused("Is a directory"));
  EXPECT_THAT([&] { check_writable(folder.write("file", "") / "new.json"); }, refused("Not a directory"));
}

}  // namespace
}  // namespace warpglass
