#include <gmock/gmock.h>

#include "core/base/text.h"
#include "tests/support/refused.h"

namespace warpglass {
namespace {

using ::testing::ElementsAre;
using testing::refused;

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

}  // namespace
}  // namespace warpglass
