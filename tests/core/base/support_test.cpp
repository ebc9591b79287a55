#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/toml.h"
#include "tests/support/scratch_folder.h"

namespace warpglass {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

auto refused(const std::string& cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); }

TEST(Text, NumbersAreWholeTextsWithinBounds) {
  EXPECT_EQ(parse_unsigned("0x10"), 16U);
  for (const char* bad : {"", "-1", "12x", "1.0", "18446744073709551616"})
    EXPECT_FALSE(parse_unsigned(bad)) << bad;
  EXPECT_EQ(parse_real("+1e3"), 1000.0);
  EXPECT_FALSE(parse_real("1,5"));
  EXPECT_THAT([] { parse_bounded("9", 1, 8, "ways"); }, refused("ways must be a whole number from 1 to 8"));
}

TEST(Text, SplitTrimsAndKeepsEmptyPieces) { EXPECT_THAT(split(" a, ,b ", ','), ElementsAre("a", "", "b")); }

TEST(Text, PrintableSpellsOutWhatATerminalWouldActOn) {
  EXPECT_EQ(printable("café\r\n\x1b[2J\t\r"), "café\n\\x1b[2J \\x0d");
  EXPECT_EQ(printable("\xC2\x9B \x9B \xE2\x80"), "\\xc2\\x9b \\x9b \\xe2\\x80");
}

TEST(Files, TextLosesItsByteOrderMarkAndUtf16IsNamed) {
  const testing::ScratchFolder folder;
  EXPECT_EQ(read_text_file(folder.write("a", "\xEF\xBB\xBFx"), 100), "x");
  EXPECT_THAT([&] { read_text_file(folder.write("b", "\xFF\xFEx"), 100); }, refused("UTF-16"));
  EXPECT_THAT([&] { read_file(folder.write("c", "12345"), 4); }, refused("limit"));
}

TEST(Files, CheckingAnOutputLeavesNothingBehind) {
  const testing::ScratchFolder folder;
  check_writable(folder.path() / "new.json");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THAT([&] { check_writable(folder.path() / "absent/new.json"); }, refused("No such file"));
  EXPECT_THAT([&] { check_writable(folder.path()); }, refused("Is a directory"));
  EXPECT_THAT([&] { check_writable(folder.write("file", "") / "new.json"); }, refused("Not a directory"));
}

TEST(Toml, KeepsTheOrderAndTheLines) {
  const std::vector<TomlValue> values = parse_toml("z = 2.0\r\n[a]\r\nb.c = 3\r\n", "f").flattened();
  ASSERT_EQ(values.size(), 2U);
  EXPECT_EQ(values[0].text, "2.0");
  EXPECT_EQ(values[1].key, "a.b.c");
  EXPECT_EQ(values[1].where, "f:3");
}

TEST(Toml, MalformedTextIsAnErrorWithItsLine) {
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "a.";
  for (const std::string& line :
       {std::string("x = "), std::string("[=]"), std::string("x = { = 1 }"), "x = " + std::string(1000, '['),
        deep + "a = 1", deep.substr(0, 16'000) + "a = 1"}) {
    EXPECT_THAT([&] { parse_toml("\n" + line, "f"); }, refused("f:2: ")) << line.substr(0, 20);
  }
}

}  // namespace
}  // namespace warpglass
