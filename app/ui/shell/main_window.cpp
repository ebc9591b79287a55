#include "app/ui/shell/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMenuBar>
#include <QStatusBar>
#include <utility>

#include "app/ui/shell/chrome.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/focus.h"
#include "app/ui/shell/panes.h"
#include "app/ui/shell/theme.h"

namespace warpglass::ui {

void set_up_application() {
  QApplication::setOrganizationName("warpglass");
  QApplication::setApplicationName("warpglass-ui");
  QApplication::setDesktopFileName("warpglass");
  QApplication::setWindowIcon(QIcon(":/resources/desktop/warpglass.svg"));
  QApplication::setStyle("Fusion");
  apply_theme(saved_theme());
}

MainWindow::MainWindow() : bench_(*this) {
  QMenu& file = *menuBar()->addMenu("&File");
  add_open_actions(bench_, file);
  file.addSeparator();
  add_launch_file_actions(bench_, file);
  add_export_actions(bench_, file);
  add_playback_export(bench_, file);
  file.addSeparator();
  bench_.add_action(file, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });

  QMenu& edit = *menuBar()->addMenu("&Edit");
  QMenu& view = *menuBar()->addMenu("&View");
  add_navigation_actions(bench_, view);
  view.addSeparator();
  add_edit_menu(bench_, edit, *view.addMenu("Sourc&e"));

  QMenu& run = *menuBar()->addMenu("&Run");
  add_predict_actions(bench_, run);
  run.addSeparator();
  add_what_if_actions(bench_, run);
  add_sweep_actions(bench_, run);
  run.addSeparator();
  add_program_actions(bench_, run);
  run.addSeparator();
  add_device_actions(bench_, run);

  QMenu& compare = *menuBar()->addMenu("&Compare");
  add_measure_actions(bench_, compare);
  add_compare_actions(bench_, compare);

  view.addSeparator();
  panes_ = new Panes(bench_, view);
  view.addSeparator();
  add_theme_menu(bench_, view);

  add_help(bench_, *menuBar()->addMenu("&Help"));
  add_replays(bench_);
  add_file_drop(bench_);
  add_focus_guard(bench_);
  bench_.watch([this] { close_if_written(); });
  setWindowTitle("Warpglass[*]");
}

// The form emits signals when it loses the focus, which must happen while the workbench still exists.
MainWindow::~MainWindow() { hide(); }

void MainWindow::open(const std::filesystem::path& path) { open_file(bench_, path); }

void MainWindow::closeEvent(QCloseEvent* event) {
  if (bench_.jobs.is_writing()) {
    closes_when_written_ = true;
    statusBar()->showMessage("Closing once the file is written…");
    return event->ignore();
  }
  if (!bench_.may_leave()) return event->ignore();
  remember_form(bench_);
  panes_->save();
}

void MainWindow::close_if_written() {
  if (bench_.jobs.is_writing() || !std::exchange(closes_when_written_, false)) return;
  // After a failed write, the window stays open to show the error. Queued, since closing may ask a question.
  if (bench_.results.banner().isHidden())
    QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
}

}  // namespace warpglass::ui
