#include "tests/app/ui/editor/editor_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

using SourceSaving = EditorWindow;

TEST_F(SourceSaving, SavingKeepsEncodingPermissionsAndLinks) {
  const auto windows = [](const std::string& text) {
    return "\xEF\xBB\xBF// caf\xE9\r\n" + QString::fromStdString(text).replace("\n", "\r\n").toStdString();
  };
  const fs::path real = folder.write("real/k.ptx", windows(kStridePtx));
  const auto permissions = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(real, permissions);
  fs::remove(stride);
  fs::create_symlink(real, stride);
  open_stride();
  type_over("128", "\r4");
  save();
  EXPECT_EQ(contents_of(real), windows(with_stride("\n  4")));
  EXPECT_TRUE(fs::is_symlink(stride));
  EXPECT_EQ(fs::status(real).permissions(), permissions);
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr) << "the key is not Save report's";
}

TEST_F(SourceSaving, AsksBeforeLeavingUnsavedEdits) {
  open_stride();
  type_over("128", "4");
  answer_next(QMessageBox::Cancel);
  EXPECT_FALSE(window->close());
  answer_next(QMessageBox::Cancel);
  open(ptx);
  EXPECT_EQ(editor().text(), with_stride("4"));
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_EQ(contents_of(stride), with_stride("4"));

  open_stride();
  type_over("%r1, 4", "%r1, 8");
  answer_next(QMessageBox::Discard);
  EXPECT_TRUE(window->close());
  window.reset();
  EXPECT_EQ(contents_of(stride), with_stride("4"));
  EXPECT_TRUE(recovery_copies().empty());
}

TEST_F(SourceSaving, AChangeOnDiskUnderUnsavedEditsOverwritesNothing) {
  open_stride();
  type_over("128", "4");
  save_elsewhere(stride, with_stride("8"));
  save();  // before the watcher notices
  EXPECT_THAT(label("source_notice"), HasSubstr("changed on disk"));
  EXPECT_EQ(contents_of(stride), with_stride("8"));
  click_text("Reload from disk");
  EXPECT_EQ(editor().text(), with_stride("8"));
  QTest::keyClick(&text_of(editor()), Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(editor().text(), with_stride("4"));

  save_elsewhere(stride, with_stride("16"));
  ASSERT_TRUE(soon_says("source_notice", "changed on disk"));
  click_text("Keep my edits");
  save();
  EXPECT_EQ(contents_of(stride), with_stride("4"));
}

TEST_F(SourceSaving, AReadOnlyFileIsSavedElsewhere) {
  fs::permissions(stride, fs::perms::owner_read);
  open_stride();
  type_over("128", "4");
  EXPECT_THAT(label("source_notice"), HasSubstr("read-only"));
  save();
  answer_dialog(folder.path() / "mine.ptx");
  EXPECT_EQ(contents_of(folder.path() / "mine.ptx"), with_stride("4"));
  EXPECT_EQ(contents_of(stride), kStridePtx);
  EXPECT_TRUE(soon([&] { return sectors() == 4; }));
}

}  // namespace
}  // namespace warpglass::ui
