#pragma once

#include <Qsci/qsciscintilla.h>

#include <QDockWidget>

#include "core/report/derived.h"
#include "tests/app/ui/window_fixture.h"
#include "views/source/code_editor.h"
#include "views/source/source_pane.h"

namespace warpglass::ui {

// A warp loads one word per lane, 128 bytes apart. The line table names stride.py, which nothing compiles.
inline constexpr auto kStridePtx = R"(.version 8.0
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

inline constexpr auto kStrideSource = "def stride(a):\n    i = 32 * lane()\n    load(a + i)\n    return\n";

inline constexpr auto kStrideLaunch =
    "source = 'stride.ptx'\n[[launch]]\ngrid = [1]\nblock = [32]\nargs = ['auto']\n";

class EditorWindow : public Window {
 protected:
  EditorWindow() { qputenv("XDG_CACHE_HOME", (folder.path() / "cache").c_str()); }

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

}  // namespace warpglass::ui
