#include "views/plot/theme.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using Themes = Window;

TEST_F(Themes, TheThemeChangesAtOnceAndIsRemembered) {
  const auto is_dark = [&] { return window->grab().toImage().pixelColor(1275, 300).lightness() < 128; };
  EXPECT_FALSE(is_dark());
  choose({"View", "Theme", "Dark"});
  EXPECT_TRUE(is_dark());
  QApplication::setPalette(QPalette());
  start_window();
  EXPECT_EQ(views::screen_theme(), views::Theme::dark);
  choose({"View", "Theme", "System"});
  EXPECT_EQ(views::screen_theme(), views::Theme::light);
}

}  // namespace
}  // namespace warpglass::ui
