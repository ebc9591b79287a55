#include <gmock/gmock.h>

#include "core/base/toml.h"
#include "tests/support/refused.h"

namespace warpglass {
namespace {

using testing::refused;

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

TEST(Toml, KeysAndValuesAreReadBackAsTheyWereWritten) {
  for (const char* text : {"", "a b", "a.b", "a = b", "\"'\\", "é\t\n\x7F", "0.1", "007", "0x10", "1e3", "-0",
                           "nan", "true", "18446744073709551615"}) {
    TomlTable table;
    table.add(text, toml_scalar(text));
    const TomlValue value = parse_toml(table.lines(), "f").items.at(0);
    EXPECT_EQ(value.key, text);
    EXPECT_EQ(value.text, text);
  }
  EXPECT_THAT([] { toml_string("caf\xE9"); }, refused("not UTF-8"));
}

TEST(Toml, ATableKeepsTheOrderOfItsKeys) {
  TomlTable table;
  EXPECT_EQ(table.section("[t]"), "");
  table.add("z", toml_scalar("0.1"));
  table.add_dotted("l2.kib", toml_array({toml_integer(1), toml_integer(255, true)}));
  EXPECT_EQ(table.section("[t]"), "\n[t]\nz = 0.1\nl2.kib = [1, 0xFF]\n");
  EXPECT_EQ(table.inline_table(), "{ z = 0.1, l2.kib = [1, 0xFF] }");
}

}  // namespace
}  // namespace warpglass
