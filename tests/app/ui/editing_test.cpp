#include <Qsci/qsciscintilla.h>

#include <QDockWidget>
#include <QMessageBox>
#include <QTimer>
#include <QToolButton>

#include "core/base/files.h"
#include "core/compile/tools.h"
#include "core/report/derived.h"
#include "tests/app/ui/window_fixture.h"
#include "views/source/code_editor.h"
#include "views/source/source_pane.h"

namespace warpglass::ui {
namespace {

// A warp loads one word per lane, 128 bytes apart. The line table names stride.py, which nothing compiles.
constexpr auto kStridePtx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry stride(.param .u64 in) {
  .reg .b32 %r<3>; .reg .b64 %rd<4>;
  .loc 1 2 0
  ld.param.u64 %rd1, [in];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd2, %r1, 128;
  .loc 1 3 0
  add.s64 %rd3, %rd1, %rd2;
  ld.global.u32 %r2, [%rd3];
  .loc 1 4 0
  ret;
}
.file 1 "stride.py"
)";
constexpr auto kStrideSource = "def stride(a):\n    i = 32 * lane()\n    load(a + i)\n    return\n";
constexpr auto kStrideLaunch =
    "source = 'stride.ptx'\n[[launch]]\ngrid = [1]\nblock = [32]\nargs = ['auto']\n";

// Neighbouring lanes take different rows, so each reads its own sector of `a`.
constexpr auto kNaiveProduct = R"(#include "size.h"
__global__ void product(const float* a, const float* b, float* c) {
  int row = threadIdx.x, column = blockIdx.x;
  float sum = 0;
  for (int k = 0; k < N; ++k)
    sum += a[row * N + k] * b[k * N + column];
  c[row * N + column] = sum;
}
)";

class Editing : public Window {
 protected:
  Editing() { qputenv("XDG_CACHE_HOME", (folder.path() / "cache").c_str()); }

  views::SourcePane& pane() const {
    return *static_cast<views::SourcePane*>(find<QDockWidget>("source_dock")->widget());
  }
  views::CodeEditor& ptx_editor() const { return *static_cast<views::CodeEditor*>(find<QWidget>("ptx")); }
  views::CodeEditor& editor() const { return *static_cast<views::CodeEditor*>(pane().focusProxy()); }
  static QsciScintilla& text_of(const views::CodeEditor& one) { return *one.findChild<QsciScintilla*>(); }

  std::string label(const char* name) const {
    const auto* found = find<QLabel>(name);
    return found->isVisible() ? found->text().toStdString() : "";
  }
  double sectors() const {
    return window->shown_report()->kernels.at(0).counters.at(report::counter::kLoadSectors);
  }
  uint32_t selected_line() const {
    const views::Selection& selection = window->bench().results.pane().selection();
    return selection.line ? window->shown_report()->kernels.at(0).lines.at(*selection.line).line : 0;
  }
  bool soon(const std::function<bool()>& holds) { return QTest::qWaitFor(holds, kPatience); }
  bool soon_says(const char* name, const char* words) {
    return soon([&] { return label(name).find(words) != std::string::npos; });
  }

  void open_stride() {
    open(launch);
    find<QDockWidget>("source_dock")->raise();
    QTest::keyClick(find<QComboBox>("source_file"), Qt::Key_End);  // the PTX
    QApplication::processEvents();
  }

  static void click_row(const views::CodeEditor& one, int row) {
    const QsciScintilla& text = text_of(one);
    const long position = text.SendScintilla(QsciScintilla::SCI_POSITIONFROMLINE, row - 1);
    const auto y = static_cast<int>(text.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0UL, position));
    QTest::mouseClick(text.viewport(), Qt::LeftButton, {}, {30, y + 4});
    QApplication::processEvents();
  }

  /// Finds some text, and types over it.
  void type_over(const QString& old_text, const QString& new_text) {
    press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), old_text);
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape);
    ASSERT_EQ(editor().selected_text(), old_text);
    QTest::keyClicks(QApplication::focusWidget(), new_text);
  }
  void save() { QTest::keyClick(&text_of(editor()), Qt::Key_S, Qt::ControlModifier); }

  void click_text(const QString& text) {
    QApplication::processEvents();
    for (QAbstractButton* button : pane().findChildren<QAbstractButton*>()) {
      if (button->text() == text && button->isVisible()) return QTest::mouseClick(button, Qt::LeftButton);
    }
    FAIL() << "there is no button " << text.toStdString();
  }

  /// As most editors save.
  void save_elsewhere(const fs::path& path, const std::string& text) {
    fs::rename(folder.write("new", text), path);
  }
  static std::string bytes_of(const fs::path& path) { return read_file(path, 1 << 20); }
  static std::string with_stride(const char* bytes) {
    return QString(kStridePtx).replace("128", bytes).toStdString();
  }

  std::vector<fs::path> recovery_copies() const {
    std::vector<fs::path> copies;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder.path() / "data/warpglass/recovery", absent)) {
      if (entry.path().extension() == ".txt") copies.push_back(entry.path());
    }
    return copies;
  }

  fs::path source = folder.write("stride.py", kStrideSource);
  fs::path stride = folder.write("stride.ptx", kStridePtx);
  fs::path launch = folder.write("stride.toml", kStrideLaunch);
};

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST_F(Editing, SpeedsUpANaiveMatrixProduct) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  const fs::path header = folder.write("size.h", "constexpr int N = 32;\n");
  const fs::path file = folder.write("product.cu", kNaiveProduct);
  open(folder.write(
      "product.toml",
      "source = 'product.cu'\n[[launch]]\ngrid = [32]\nblock = [32]\nargs = ['auto', 'auto', 'auto']\n"));
  ASSERT_EQ(sectors(), 32 * 32 * (32 + 1)) << error();
  const views::LineNote before = *editor().note_at_line(6);
  EXPECT_GT(before.waste, before.cost / 2);
  EXPECT_EQ(before.mark, views::LineNote::Mark::finding);
  click_row(editor(), 6);
  EXPECT_EQ(selected_line(), 6);

  press(Qt::Key_B, Qt::ControlModifier);
  type_over("row = threadIdx.x, column = blockIdx.x;", "column = threadIdx.x;\rint row = blockIdx.x;");
  EXPECT_THAT(label("source_footer"), HasSubstr("before the edit"));
  EXPECT_EQ(editor().note_at_line(7)->cost, before.cost) << "the bar moves with its line";
  ASSERT_TRUE(soon([&] { return sectors() == 32 * 32 * (1 + 4); })) << label("source_footer");
  EXPECT_EQ(editor().note_at_line(7)->change.text, "−84.8%");
  EXPECT_THAT(label("source_footer"), ::testing::Not(HasSubstr("before the edit")));
  EXPECT_EQ(bytes_of(file), kNaiveProduct);

  save();
  EXPECT_THAT(bytes_of(file), HasSubstr("threadIdx.x;\n  int row = blockIdx.x;\n"));
  save_elsewhere(header, "constexpr int N = 64;\n");
  EXPECT_TRUE(soon([&] { return sectors() == 32 * 64 * (1 + 4); }));
}

TEST_F(Editing, CompilesTheSourceOfAPtxFileOnceItIsEditedOrSaysWhyNot) {
  fs::copy(fs::path(WARPGLASS_SOURCE_DIR) / "resources/examples/saxpy.ptx", folder.path());
  fs::copy(fs::path(WARPGLASS_SOURCE_DIR) / "resources/examples/saxpy.cu", folder.path());
  open(folder.write(
      "saxpy.toml",
      "source = 'saxpy.ptx'\n[[launch]]\ngrid = [1]\nblock = [32]\nargs = [32, 1.0, 'auto', 'auto']\n"));
  ASSERT_EQ(sectors(), 8) << error();
  type_over("x[i]", "x[0]");
  if (!compile::find_tool("nvcc")) {
    EXPECT_THAT(label("source_notice"), HasSubstr("needs nvcc"));
    return;
  }
  EXPECT_TRUE(soon([&] { return sectors() == 5; })) << label("source_footer");
  EXPECT_THAT(label("source_notice"), HasSubstr("in place of saxpy.ptx"));
}

TEST_F(Editing, LinksSourceAndPtxBothWaysInASavedReportWithoutItsFiles) {
  open(launch);
  window->bench().results.pane().setFocus();
  answer_dialog(Qt::Key_S, folder.path() / "saved.json");
  fs::remove(source);
  fs::remove(stride);
  open(folder.path() / "saved.json");
  EXPECT_EQ(editor().text(), "    i = 32 * lane()\n    load(a + i)\n    return\n");
  EXPECT_TRUE(text_of(editor()).isReadOnly());
  EXPECT_THAT(editor().note_at_line(2)->tooltip, HasSubstr("896 B"));

  click_row(editor(), 1);
  EXPECT_THAT(ptx_editor().chosen_origins(), ElementsAre(7, 8, 9));
  click_row(ptx_editor(), 7);
  EXPECT_EQ(ptx_editor().note_at_line(7)->cost, 32 * 32);
  EXPECT_THAT(editor().chosen_origins(), ElementsAre(3));
  EXPECT_EQ(selected_line(), 3);
}

TEST_F(Editing, SaysWhyThereIsNoSource) {
  open(folder.write(
      "k.toml",
      "source = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [1]\nblock = [32]\nargs = ['auto']\n"));
  EXPECT_THAT(label("source_absence"), HasSubstr("-lineinfo"));
  EXPECT_EQ(editor().note_at_line(11)->cost, 32);
  fs::remove(source);
  open(launch);
  EXPECT_THAT(label("source_absence"), HasSubstr("not at the paths"));
}

TEST_F(Editing, ShowsADamagedListing) {
  open(folder.write("bad.json",
                    R"({"format": 1, "kernels": [{"name": "k", "lines": [{"file": "a.cu", "line": 4000000000,
    "accesses": [{"ptx_line": 7, "actual": 1, "ideal": 9}]}]}], "listing": {"files": [{"file": "a.cu", "text": "a\rb\r"}],
    "functions": [{"name": "k", "first_line": 4294967295, "text": "x\ny\n\u0000", "runs": [{"from": 9, "to": 2}]},
    {"text": ".func ("}, {}]}})"));
  ASSERT_EQ(error(), "");
  click_row(ptx_editor(), 1);
  click_row(editor(), 2);
  EXPECT_THAT(editor().chosen_origins(), ::testing::Each(::testing::Le(2)));
  EXPECT_FALSE(pane().grab().isNull());
}

TEST_F(Editing, PredictsUnsavedPtxAndMarksItsErrors) {
  open_stride();
  press(Qt::Key_B, Qt::ControlModifier);
  type_over("128", "4");
  ASSERT_TRUE(soon([&] { return sectors() == 4; }));
  EXPECT_EQ(bytes_of(stride), kStridePtx);

  type_over("%tid.x", "%slip");
  ASSERT_TRUE(soon_says("source_footer", "Error at stride.ptx:8"));
  EXPECT_THAT(text_of(editor()).annotation(7).toStdString(), HasSubstr("%slip"));
  EXPECT_THAT(label("source_footer"), HasSubstr("before the edit"));
  EXPECT_EQ(sectors(), 4);

  while (text_of(editor()).isUndoAvailable())
    QTest::keyClick(&text_of(editor()), Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(soon([&] { return sectors() == 32; }));
  EXPECT_TRUE(text_of(editor()).annotation(7).isEmpty());
  EXPECT_FALSE(window->isWindowModified());
}

TEST_F(Editing, FollowsOtherEditorsUnlessToldNotTo) {
  open_stride();
  for (const auto& [bytes, expected] : {std::pair{"4", 4}, {"8", 8}}) {
    save_elsewhere(stride, with_stride(bytes));
    ASSERT_TRUE(soon([&, wanted = expected] { return sectors() == wanted; }));
    EXPECT_EQ(editor().text(), with_stride(bytes));
  }
  save_elsewhere(launch, QString(kStrideLaunch).replace("[1]", "[2]").toStdString());
  ASSERT_TRUE(soon([&] { return sectors() == 16; }));

  click_text("Auto");
  save_elsewhere(stride, with_stride("16"));
  ASSERT_TRUE(soon_says("source_footer", "before the edit"));
  QTest::qWait(800);
  EXPECT_EQ(sectors(), 16);
  click_text("Auto");
  EXPECT_TRUE(soon([&] { return sectors() == 32; }));
}

TEST_F(Editing, SavingKeepsTheFormOfTheFile) {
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
  EXPECT_EQ(bytes_of(real), windows(with_stride("\n  4")));
  EXPECT_TRUE(fs::is_symlink(stride));
  EXPECT_EQ(fs::status(real).permissions(), permissions);
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr) << "the key is not Save report's";
}

TEST_F(Editing, AsksBeforeLeavingUnsavedEdits) {
  open_stride();
  type_over("128", "4");
  answer_next(QMessageBox::Cancel);
  EXPECT_FALSE(window->close());
  answer_next(QMessageBox::Cancel);
  open(ptx);
  EXPECT_EQ(editor().text(), with_stride("4"));
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_EQ(bytes_of(stride), with_stride("4"));

  open_stride();
  type_over("%r1, 4", "%r1, 8");
  answer_next(QMessageBox::Discard);
  EXPECT_TRUE(window->close());
  window.reset();
  EXPECT_EQ(bytes_of(stride), with_stride("4"));
  EXPECT_TRUE(recovery_copies().empty());
}

TEST_F(Editing, AChangeOnDiskUnderUnsavedEditsOverwritesNothing) {
  open_stride();
  type_over("128", "4");
  save_elsewhere(stride, with_stride("8"));
  save();  // before the watcher notices
  EXPECT_THAT(label("source_notice"), HasSubstr("changed on disk"));
  EXPECT_EQ(bytes_of(stride), with_stride("8"));
  click_text("Reload from disk");
  EXPECT_EQ(editor().text(), with_stride("8"));
  QTest::keyClick(&text_of(editor()), Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(editor().text(), with_stride("4"));

  save_elsewhere(stride, with_stride("16"));
  ASSERT_TRUE(soon_says("source_notice", "changed on disk"));
  click_text("Keep my edits");
  save();
  EXPECT_EQ(bytes_of(stride), with_stride("4"));
}

TEST_F(Editing, OffersEditsThatACrashLeft) {
  open_stride();
  type_over("128", "4");
  ASSERT_TRUE(soon([&] { return !recovery_copies().empty(); }));
  EXPECT_EQ(bytes_of(recovery_copies()[0]), with_stride("4")) << "it is there without any closing";
  start_window();
  open(launch);
  EXPECT_THAT(label("source_notice"), HasSubstr("never saved"));
  start_window();  // an offer that was not answered is made again
  open_stride();
  click_text("Recover");
  EXPECT_TRUE(soon([&] { return sectors() == 4; }));
  EXPECT_EQ(bytes_of(stride), kStridePtx);
  save();
  EXPECT_TRUE(recovery_copies().empty());
}

TEST_F(Editing, AReadOnlyFileIsSavedElsewhere) {
  fs::permissions(stride, fs::perms::owner_read);
  open_stride();
  type_over("128", "4");
  EXPECT_THAT(label("source_notice"), HasSubstr("read-only"));
  save();
  answer_dialog(folder.path() / "mine.ptx");
  EXPECT_EQ(bytes_of(folder.path() / "mine.ptx"), with_stride("4"));
  EXPECT_EQ(bytes_of(stride), kStridePtx);
  EXPECT_TRUE(soon([&] { return sectors() == 4; }));
}

}  // namespace
}  // namespace warpglass::ui
