#include <tuple>

#include "tests/app/ui/launch_form/launch_file_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

using LaunchFileSaving = LaunchFileWindow;

TEST_F(LaunchFileSaving, TheFormSavedElsewherePredictsTheSame) {
  open(ptx);
  QTest::keyClicks(find<QComboBox>("device"), "t4");
  predict_with("grid", "3");
  fs::create_directory(folder.path() / "runs");
  answer_dialog(Qt::Key_L, folder.path() / "runs/three");
  const fs::path saved = folder.path() / "runs/three.toml";
  EXPECT_THAT(contents_of(saved), ::testing::StartsWith("source = \"../k.ptx\"\n"));
  EXPECT_EQ(window->bench().path, saved);
  EXPECT_TRUE(window->close());
  start_window();
  open(saved);
  ASSERT_EQ(loads(), 3 * 8) << error();
  EXPECT_EQ(window->shown_report()->device.name, "t4");
}

TEST_F(LaunchFileSaving, UnsavedEditsAreAskedAboutAndCommentsAreNeverLost) {
  const fs::path launch = folder.write("k.toml", kCommentedLaunch);
  open(launch);
  retype(find<QLineEdit>("grid"), "5");
  answer_next(QMessageBox::Cancel);
  EXPECT_FALSE(window->close());
  retype(find<QLineEdit>("grid"), "five");
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_THAT(error(), ::testing::HasSubstr("five"));
  EXPECT_EQ(contents_of(launch), kCommentedLaunch);

  for (const char* grid : {"5", "6"}) {
    retype(find<QLineEdit>("grid"), grid);
    answer_next(QMessageBox::Save);
    open(launch);
  }
  EXPECT_EQ(loads(), 6) << error();
  EXPECT_EQ(contents_of(folder.path() / "k.toml.bak"), kCommentedLaunch);
  EXPECT_FALSE(fs::exists(folder.path() / "k.toml.2.bak"));
  retype(find<QLineEdit>("grid"), "7");
  answer_next(QMessageBox::Discard);
  open(launch);
  EXPECT_EQ(loads(), 6);
}

TEST_F(LaunchFileSaving, AFormWithAnErrorIsNeverSaved) {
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

TEST_F(LaunchFileSaving, SavingOverAChangeOnDiskKeepsThatChange) {
  open(kept);
  type_in(Qt::Key_G, "5");
  const std::string theirs = QString(kKeptLaunch).replace("[32]", "[64]").toStdString();
  folder.write("keep.toml", theirs);
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_THAT(contents_of(kept), HasSubstr("grid = [5]"));
  EXPECT_EQ(contents_of(folder.path() / "keep.toml.bak"), theirs);
}

}  // namespace
}  // namespace warpglass::ui
