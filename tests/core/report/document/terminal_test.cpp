#include "core/report/document/terminal.h"

#include <gmock/gmock.h>

namespace warpglass::report::document {
namespace {

TEST(TerminalText, CountsCharactersAndNotBytes) {
  EXPECT_EQ(clipped("ééééé", 4), "ééé…");
  Table table("<>");
  table.add({"é", "1"});
  table.add({"ab", "\x1b"});
  EXPECT_EQ(terminal_text({table}), "  é      1\n  ab  \\x1b\n");
  const std::string word(96, 'a');
  EXPECT_EQ(wrapped("- ", word + " b c", 2), "- " + word + " b\n  c\n");
}

TEST(TerminalText, ATableStacksTitlesDropsEmptyColumnsAndCountsOmittedRows) {
  Table table("<>>", {"Name", "Unused", "Hit\nrate"});
  table.add({"a", "", "5%"});
  table.add({"b"});
  EXPECT_EQ(terminal_text({table.out_of(5, "line")}),
            "         Hit\n"
            "  Name  rate\n"
            "  a       5%\n"
            "  b        –\n"
            "  and 3 more lines; see --json\n");
}

TEST(TerminalText, TheLastColumnClipsCodeAndWrapsProse) {
  const std::string word(90, 'a');
  const auto text_of = [](const Text& cell) {
    Table table("<<");
    table.add({"key", cell});
    return terminal_text({table});
  };
  EXPECT_EQ(text_of(code(word + " b + c;")), "  key  " + word + " b…\n");
  EXPECT_EQ(text_of(word + " b + c;"), "  key  " + word + " b\n       + c;\n");
}

}  // namespace
}  // namespace warpglass::report::document
