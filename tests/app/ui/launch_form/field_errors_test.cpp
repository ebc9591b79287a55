#include <QDockWidget>
#include <array>

#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using FormValidation = Window;

TEST_F(FormValidation, EachErrorAppearsBelowItsFieldAndGoesWhenFixed) {
  open(ptx);
  QTest::keyClick(find<QComboBox>("kernel"), Qt::Key_Down);
  const std::vector<std::array<const char*, 4>> cases = {
      {"grid", "1,70000", "65535", "1"},     {"block", "64,64", "4096 threads", "32"},
      {"shared", "900000", "at most", "0"},  {"argument0", "2.5", "2.5", "1"},
      {"argument1", "x", "number", "1"},     {"settings", "l1.wayz=8", "l1.wayz", " "},
      {"flags", "-run", "not allowed", " "}, {"seeds", "0", "Seed count", "1"}};
  for (const auto& [field, wrong, words, right] : cases) retype(find<QLineEdit>(field), wrong);
  for (const auto& [field, wrong, words, right] : cases) EXPECT_TRUE(is_marked(field, words)) << field;
  EXPECT_EQ(find<QDockWidget>("form_dock")->windowTitle(), "Launch (8 errors)");
  for (const auto& [field, wrong, words, right] : cases) retype(find<QLineEdit>(field), right);
  EXPECT_TRUE(
      QTest::qWaitFor([&] { return find<QDockWidget>("form_dock")->windowTitle() == "Launch"; }, kPatience));
  click("predict");
  wait();
  EXPECT_EQ(error(), "");
}

}  // namespace
}  // namespace warpglass::ui
