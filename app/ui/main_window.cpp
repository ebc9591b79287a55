#include "app/ui/main_window.h"

#include <QDir>
#include <QDropEvent>
#include <QMenuBar>
#include <QMimeData>

#include "app/ui/chrome.h"
#include "app/ui/features.h"
#include "app/ui/file_dialog.h"
#include "views/qt_text.h"

namespace warpglass::ui {
namespace {

QString dropped_file(const QDropEvent& event) { return event.mimeData()->urls().value(0).toLocalFile(); }

}  // namespace

MainWindow::MainWindow(const std::filesystem::path& examples) : bench_(*this) {
  QMenu& file = *menuBar()->addMenu("&File");
  QAction* open_action = add_opening(bench_, file);
  add_saving(bench_, file);
  file.addSeparator();
  bench_.add_action(file, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });

  add_editing(bench_, *menuBar()->addMenu("&Edit"));
  add_navigating(bench_, *menuBar()->addMenu("&View"));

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

  QMenu& menu = *menuBar()->addMenu("&Examples");
  for (const QFileInfo& example :
       QDir(views::qt_text(examples.string())).entryInfoList({"*.toml"}, QDir::Files, QDir::Name)) {
    bench_.add_action(menu, example.completeBaseName(), {},
                      [this, path = path_of(example.filePath())] { open(path); });
  }
  menu.setEnabled(!menu.isEmpty());
  bench_.results.set_welcome(new_welcome(open_action, menu.actions()));

  setWindowTitle("Warpglass");
  setAcceptDrops(true);
  resize(1280, 720);
}

// The form signals as it loses the focus, which must happen while the workbench is still there.
MainWindow::~MainWindow() { hide(); }

void MainWindow::open(const std::filesystem::path& path) { open_file(bench_, path); }

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  const std::filesystem::path path = path_of(dropped_file(*event));
  if (ncu::has_profile_extension(path) && !bench_.path.empty()) return open_beside(bench_, path);
  open(path);
}

}  // namespace warpglass::ui
