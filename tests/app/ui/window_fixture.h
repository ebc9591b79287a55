#pragma once

#include <qtestkeyboard.h>
#include <qtestmouse.h>

#include <QComboBox>
#include <QDockWidget>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QStatusBar>
#include <QTabBar>
#include <QTextBrowser>
#include <QTimer>
#include <algorithm>

#include "app/ui/shell/chrome.h"
#include "app/ui/shell/focus.h"
#include "app/ui/shell/main_window.h"
#include "core/base/files.h"
#include "tests/support/scratch_folder.h"
#include "tests/views/click_view.h"
#include "tests/views/qt_fixture.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {

namespace fs = std::filesystem;

inline constexpr auto kExamples = WARPGLASS_SOURCE_DIR "/resources/examples";
inline constexpr int kPatience = 60'000;  // milliseconds; only a failing test waits this long

// Each thread of `gather` loads one word. `tile` differs in using y.
inline constexpr auto kPtx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry gather(.param .u64 in) {
  .reg .b32 %r<3>; .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [in];
  cvta.to.global.u64 %rd1, %rd1;
  mov.u32 %r1, %ctaid.x;
  mul.wide.u32 %rd2, %r1, 128;
  add.s64 %rd3, %rd1, %rd2;
  ld.global.u32 %r2, [%rd3];
  ret;
}
.visible .entry tile(.param .u32 n, .param .f32 scale) {
  .reg .b32 %r<3>;
  mov.u32 %r1, %ctaid.y;
  mov.u32 %r2, %tid.y;
  ret;
}
)";

inline constexpr auto kCommentedLaunch =
    "# my notes\nsource = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [2]\nblock = [32]\nargs = "
    "['auto']\n";

inline constexpr auto kProfile =
    "Kernel Name;Metric Name;Metric Unit;Metric "
    "Value\ngather;l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum;;9\n";

class Window : public testing::QtFixture {
 protected:
  Window() {
    qputenv("XDG_DATA_HOME", (folder.path() / "data").c_str());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (folder.path() / "config").c_str());
    start_window();
  }

  /// As when the program starts, with whatever the last window left in the settings.
  void start_window() {
    window.reset();
    set_up_application();
    window = std::make_unique<MainWindow>();
    window->setWindowState(Qt::WindowNoState);
    window->resize(1280, 720);
    window->show();
    EXPECT_TRUE(QTest::qWaitForWindowActive(window.get()));
  }

  template <typename Widget>
  Widget* find(const char* name) const {
    return window->findChild<Widget*>(name);
  }

  void wait() {
    ASSERT_TRUE(QTest::qWaitFor([&] { return !window->is_busy(); }, kPatience));
  }
  void click(const char* button) { QTest::mouseClick(find<QPushButton>(button), Qt::LeftButton); }

  void open(const fs::path& path) {
    window->open(path);
    wait();
  }

  static void retype(QWidget* field, const QString& text) {
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
  }

  void predict_with(const char* field, const QString& text) {
    retype(find<QLineEdit>(field), text);
    click("predict");
    wait();
  }

  /// Starts a launch of hours, and returns once it is running.
  void start_long_run() {
    find<QComboBox>("sampling")->setCurrentText("Exact");
    retype(find<QLineEdit>("grid"), "2000000000,1000");
    click("predict");
    const auto is_running = [&] { return window->statusBar()->currentMessage().startsWith("Predicting"); };
    ASSERT_TRUE(QTest::qWaitFor(is_running, kPatience)) << error();
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    window->activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    QTest::keyClick(window.get(), key, modifiers);
  }

  /// Opens a file dialog by its shortcut, and gives it a path.
  void answer_dialog(Qt::Key key, const fs::path& path) {
    press(key, Qt::ControlModifier);
    answer_dialog(path);
  }

  void answer_dialog(const fs::path& path) {
    enter_in_dialog(path);
    wait();
  }

  static void enter_in_dialog(const fs::path& path) {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    ASSERT_NE(dialog, nullptr);
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    ASSERT_TRUE(QTest::qWaitFor([&] { return name->hasFocus(); }, kPatience));  // otherwise the list decides
    dialog->setOption(QFileDialog::DontConfirmOverwrite);  // a question would hang a failing test
    name->setText(path.c_str());                           // typing would bring up the dialog's completer
    QTest::keyClick(name, Qt::Key_Return);
  }

  /// Presses this button of the next question, which blocks its caller.
  void answer_next(QMessageBox::StandardButton button) {
    QTimer::singleShot(0, window.get(), [button] {
      auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
      ASSERT_NE(question, nullptr);
      QTest::mouseClick(question->button(button), Qt::LeftButton);
    });
  }

  void click_tab(const QString& label) { views::click_view(window->bench().results.pane(), label); }

  QTextBrowser& summary() {
    window->bench().results.pane().show_view("summary");
    return *window->bench().results.pane().current_view().findChild<QTextBrowser*>();
  }

  void click_link(const QString& text) {
    QTextCursor link = summary().document()->find(text);
    while (!link.isNull() && !link.charFormat().isAnchor()) link = summary().document()->find(text, link);
    ASSERT_FALSE(link.isNull()) << summary().toPlainText().toStdString();
    link.setPosition(link.selectionStart() + 2);
    QTest::mouseClick(summary().viewport(), Qt::LeftButton, {}, summary().cursorRect(link).center());
    wait();
  }

  std::string error() const {
    const auto* text = find<QPlainTextEdit>("error");
    return text->isVisible() ? text->toPlainText().toStdString() : "";
  }

  double loads() const {
    const report::Report* shown = window->shown_report();
    return shown ? shown->kernels.at(0).counters.at(report::counter::kLoadRequests) : -1;
  }

  bool shows_dock(const char* name) const {
    QApplication::processEvents();
    return is_on_screen(*find<QDockWidget>(name));
  }

  /// Goes through the menus, by the entries' texts without their mnemonics.
  void choose(const QStringList& path) {
    QWidget* holder = window->menuBar();
    for (const QString& text : path) {
      const QList<QAction*> actions = holder->actions();
      const auto found = std::ranges::find_if(
          actions, [&](const QAction* action) { return action->text().remove('&').contains(text); });
      ASSERT_NE(found, actions.end()) << text.toStdString();
      QMenu* below = (*found)->menu();
      if (auto* menu = qobject_cast<QMenu*>(holder)) {
        menu->setActiveAction(*found);  // a menu ignores clicks until the pointer has moved
        if (!below) QTest::keyClick(menu, Qt::Key_Return);
      } else {
        QTest::mouseClick(holder, Qt::LeftButton, {}, window->menuBar()->actionGeometry(*found).center());
      }
      holder = below;
    }
    wait();
  }

  /// Waits for a message with these words directly below the field.
  bool is_marked(const char* name, const QString& words) const {
    return QTest::qWaitFor(
        [&] {
          const auto* field = find<QWidget>(name);
          return std::ranges::any_of(field->parentWidget()->findChildren<QLabel*>("problem"),
                                     [&](QLabel* label) {
                                       const int gap = label->y() - field->geometry().bottom();
                                       return label->isVisible() && label->text().contains(words) &&
                                              gap > 0 && gap < field->height();
                                     });
        },
        kPatience);
  }

  static std::string contents_of(const fs::path& path) { return read_file(path, 1 << 26); }
  std::string written(const char* name) const { return contents_of(folder.path() / name); }

  testing::ScratchFolder folder;
  fs::path ptx = folder.write("k.ptx", kPtx);
  std::unique_ptr<MainWindow> window;
};

}  // namespace warpglass::ui
