#include <QDockWidget>

#include "tests/app/ui/launch_form/launch_file_fixture.h"

namespace warpglass::ui {
namespace {

using KeyboardFocus = LaunchFileWindow;

TEST_F(KeyboardFocus, AKeyAfterAClickOnAViewEditsNothing) {
  for (const int width : {1280, 1920}) {  // tabs, and side by side
    start_window();
    window->resize(width, 720);
    open(kept);
    if (width > 1280) key(Qt::Key_K, Qt::AltModifier);
    click_tab("Reuse");
    type("9");
    ASSERT_EQ(find<QComboBox>("kernel")->currentText(), "gather");
    ASSERT_FALSE(form().is_edited() || window->isWindowModified());
    open(ptx);
    EXPECT_EQ(contents_of(kept), kKeptLaunch);
  }
}

TEST_F(KeyboardFocus, APaneThatIsCoveredGivesUpTheKeyboard) {
  open(ptx);
  type_in(Qt::Key_G, "3");
  key(Qt::Key_Return);
  wait();
  ASSERT_TRUE(shows_dock("source_dock"));
  type("9");
  EXPECT_EQ(field("grid"), "3");

  key(Qt::Key_2, Qt::AltModifier);
  find<QDockWidget>("form_dock")->raise();
  type("9");
  EXPECT_FALSE(window->isWindowModified());
}

TEST_F(KeyboardFocus, AButtonThatGoesAwayLeavesTheKeyboardInNoField) {
  open(ptx);
  open(folder.path() / "missing.ptx");
  key(Qt::Key_3, Qt::AltModifier);
  QTest::mouseClick(window->bench().results.banner().findChild<QPushButton*>(), Qt::LeftButton);
  ASSERT_EQ(error(), "");
  type("9");
  EXPECT_EQ(find<QComboBox>("kernel")->currentText(), "gather");
  EXPECT_FALSE(form().isAncestorOf(QApplication::focusWidget()));
}

TEST_F(KeyboardFocus, TabAndMnemonicsBringUpThePaneThatTheyGoTo) {
  open(kept);
  ASSERT_FALSE(shows_dock("form_dock"));
  type_in(Qt::Key_G, "7");
  EXPECT_TRUE(shows_dock("form_dock"));
  EXPECT_EQ(field("grid"), "7");
  for (int step = 0; step < 40; ++step) {
    key(Qt::Key_Backtab, Qt::ShiftModifier);
    QApplication::processEvents();
    for (const char* dock : {"form_dock", "source_dock"})
      EXPECT_TRUE(shows_dock(dock) || !find<QDockWidget>(dock)->isAncestorOf(QApplication::focusWidget()));
  }
}

}  // namespace
}  // namespace warpglass::ui
