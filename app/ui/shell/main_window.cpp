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
  add_opening(bench_, file);
  file.addSeparator();
  add_launch_saving(bench_, file);
  add_saving(bench_, file);
  file.addSeparator();
  bench_.add_action(file, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });

  add_editing(bench_, *menuBar()->addMenu("&Edit"));
  QMenu& view = *menuBar()->addMenu("&View");
  add_navigating(bench_, view);

  QMenu& run = *menuBar()->addMenu("&Run");
  add_predicting(bench_, run);
  run.addSeparator();
  add_what_ifs(bench_, run);
  add_sweeping(bench_, run);
  run.addSeparator();
  add_running(bench_, run);
  run.addSeparator();
  add_device_editing(bench_, run);

  QMenu& compare = *menuBar()->addMenu("&Compare");
  add_measuring(bench_, compare);
  add_comparing(bench_, compare);

  view.addSeparator();
  panes_ = new Panes(bench_, view);
  view.addSeparator();
  add_theming(bench_, view);

  add_help(bench_, *menuBar()->addMenu("&Help"));
  add_dropping(bench_);
  add_focus_guard(bench_);
  bench_.watch([this] { close_if_written(); });
  setWindowTitle("Warpglass[*]");
}

// The form signals as it loses the focus, which must happen while the workbench is still there.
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
  // A write that failed keeps the window open on its error. Queued, since closing may ask a question.
  if (bench_.results.banner().isHidden())
    QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
}

}  // namespace warpglass::ui
