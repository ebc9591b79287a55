#include <gmock/gmock.h>

#include "app/ui/export/export_command.h"
#include "core/base/errors.h"

namespace warpglass::ui {
namespace {

TEST(StyleOptions, GiveAPrintedStyleOrNameTheError) {
  EXPECT_EQ(parse_style({}).dpi, 192);
  const views::PageStyle style = parse_style({"3x2IN", "8pt", "300", "dark"});
  EXPECT_DOUBLE_EQ(style.width, 76.2);
  EXPECT_EQ(style.height, 50.8);
  EXPECT_EQ(style.font_points, 8);
  EXPECT_EQ(style.dpi, 300);
  EXPECT_EQ(style.theme, views::Theme::dark);
  for (const char* size : {"", "wide", "85x", "-85", "nan", "1x2x3"})
    EXPECT_THROW(parse_style({size}), InputError) << size;
  EXPECT_THROW(parse_style({.font_size = "nan"}), InputError);
  EXPECT_THROW(parse_style({.dpi = "0"}), InputError);
  EXPECT_THROW(parse_style({.theme = "blue"}), InputError);
}

}  // namespace
}  // namespace warpglass::ui
