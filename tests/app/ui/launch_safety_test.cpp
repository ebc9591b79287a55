#include "app/ui/launch_form/launch_form.h"
#include "tests/app/ui/keyboard_fixture.h"

// No key goes where it cannot be seen, and no launch is lost or saved broken.
namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

// As the window writes it, so that saving keeps no copy.
constexpr auto kKeptLaunch =
    "source = \"k.ptx\"\ndevice = \"a100\"\n\n[[launch]]\nkernel = \"gather\"\ngrid = [4]\nblock = "
    "[32]\nargs = "
    "[\"f32:4096\"]\n";

class LaunchSafety : public Keyboard {
 protected:
  const LaunchForm& form() const { return window->bench().form; }

  fs::path kept = folder.write("keep.toml", kKeptLaunch);
};

TEST_F(LaunchSafety, AKeyAfterAClickOnAViewEditsNothing) {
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

TEST_F(LaunchSafety, APaneThatIsCoveredGivesUpTheKeyboard) {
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

TEST_F(LaunchSafety, AButtonThatGoesAwayLeavesTheKeyboardInNoField) {
  open(ptx);
  open(folder.path() / "missing.ptx");
  key(Qt::Key_3, Qt::AltModifier);
  QTest::mouseClick(window->bench().results.banner().findChild<QPushButton*>(), Qt::LeftButton);
  ASSERT_EQ(error(), "");
  type("9");
  EXPECT_EQ(find<QComboBox>("kernel")->currentText(), "gather");
  EXPECT_FALSE(form().isAncestorOf(QApplication::focusWidget()));
}

TEST_F(LaunchSafety, TabAndMnemonicsBringUpThePaneThatTheyGoTo) {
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

TEST_F(LaunchSafety, AFormWithAMistakeIsSavedByNoPath) {
  const std::vector<std::tuple<Qt::Key, std::string, std::string>> cases = {{Qt::Key_K, "9", "gather"},
                                                                            {Qt::Key_B, "64,64", "32"},
                                                                            {Qt::Key_G, "1,70000", "4"},
                                                                            {Qt::Key_T, "l1.wayz=8", " "},
                                                                            {Qt::Key_L, "-run", " "}};
  open(kept);
  for (const auto& [mnemonic, wrong, right] : cases) {
    type_in(mnemonic, wrong);
    answer_next(QMessageBox::Save);
    open(ptx);
    EXPECT_THAT(error(), HasSubstr("Nothing was saved")) << wrong;
    answer_next(QMessageBox::Save);
    ASSERT_FALSE(window->close());
    answer_dialog(Qt::Key_L, kept);
    EXPECT_THAT(error(), HasSubstr("Nothing was saved")) << wrong;
    ASSERT_EQ(window->bench().path, kept);
    ASSERT_EQ(contents_of(kept), kKeptLaunch);
    type_in(mnemonic, right);
  }
  key(Qt::Key_A, Qt::AltModifier);
  key(Qt::Key_Tab);
  type("f33:8");
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_THAT(error(), HasSubstr("f33"));
  EXPECT_EQ(contents_of(kept), kKeptLaunch);
}

TEST_F(LaunchSafety, AKernelRenamedInTheSourceKeepsItsLaunch) {
  open(kept);
  folder.write("k.ptx", QString(kPtx).replace("gather", "pick").toStdString());
  type_in(Qt::Key_K, "pick");
  predict_by_key();
  EXPECT_EQ(loads(), 4) << error();
  EXPECT_EQ(field("argument0"), "f32:4096");
}

TEST_F(LaunchSafety, SavingOverAChangeOnDiskKeepsThatChange) {
  open(kept);
  type_in(Qt::Key_G, "5");
  const std::string theirs = QString(kKeptLaunch).replace("[32]", "[64]").toStdString();
  folder.write("keep.toml", theirs);
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_THAT(contents_of(kept), HasSubstr("grid = [5]"));
  EXPECT_EQ(contents_of(folder.path() / "keep.toml.bak"), theirs);
}

TEST_F(LaunchSafety, WhatWasTypedForABareSourceIsThereNextTime) {
  open(ptx);
  type_in(Qt::Key_G, "3");
  open(kept);
  open(ptx);
  EXPECT_EQ(field("grid"), "3");
  type_in(Qt::Key_B, "64");
  ASSERT_TRUE(window->close());
  start_window();
  open(ptx);
  predict_by_key();
  EXPECT_EQ(loads(), 3 * 2) << error();
}

}  // namespace
}  // namespace warpglass::ui
