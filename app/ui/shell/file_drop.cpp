#include <QApplication>
#include <QDropEvent>
#include <QLineEdit>
#include <QMainWindow>
#include <QMimeData>
#include <QStatusBar>
#include <QTimer>

#include "app/ui/shell/features.h"
#include "app/ui/shell/file_dialog.h"
#include "core/launch/npy.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

using DroppedFiles = std::vector<std::filesystem::path>;

/// Handles files dropped anywhere in the window. Otherwise a field or an editor would paste their URLs.
class DropFilter : public QObject {
 public:
  explicit DropFilter(Workbench& bench) : QObject(&bench.window), bench_(bench), window_(&bench.window) {}

  bool eventFilter(QObject* target, QEvent* event) override {
    const QEvent::Type type = event->type();
    const bool is_drag = type == QEvent::DragEnter || type == QEvent::DragMove || type == QEvent::DragLeave ||
                         type == QEvent::Drop;
    if (!is_drag || !target->isWidgetType() || static_cast<QWidget*>(target)->window() != window_)
      return false;
    if (type == QEvent::DragLeave || type == QEvent::Drop) window_->statusBar()->clearMessage();
    if (type == QEvent::DragLeave) return false;

    auto& drag = static_cast<QDropEvent&>(*event);
    DroppedFiles files;
    for (const QUrl& url : drag.mimeData()->urls()) {
      if (url.isLocalFile()) files.push_back(path_of(url.toLocalFile()));
    }
    if (files.empty()) return false;
    drag.setDropAction(Qt::CopyAction);  // after a move, a file manager would delete the file
    drag.accept();
    auto* field = launch::has_npy_extension(files[0].string()) ? qobject_cast<QLineEdit*>(target) : nullptr;
    if (type != QEvent::Drop) {
      window_->statusBar()->showMessage(field ? "Drop to use this array" : drop_hint_for(files));
    } else if (field) {
      field->selectAll();
      field->insert(views::qt_text(files[0].string()));
    } else {
      // Opening may ask a question, and the program that the files came from waits until this returns.
      QTimer::singleShot(0, this, [this, files] { open(files); });
    }
    return true;
  }

 private:
  bool is_comparison(const DroppedFiles& files) const {
    return files.size() == 1 && ncu::has_profile_extension(files[0]) && !bench_.path.empty();
  }

  QString drop_hint_for(const DroppedFiles& files) const {
    if (files.size() > 1)
      return files.size() == 2 ? "Drop to compare the two files" : "Drop one or two files";
    return (is_comparison(files) ? "Drop to compare with " : "Drop to open ") +
           views::qt_text(files[0].filename().string());
  }

  void open(DroppedFiles files) {
    if (files.size() > 2) return bench_.show_error("Drop one file to open it, or two to compare them.");
    if (launch::has_npy_extension(files[0].string()))
      return bench_.show_error("Drop a .npy file on an argument's field in the form.");
    if (is_comparison(files)) return open_comparison(bench_, files[0]);
    if (files.size() == 1) return open_file(bench_, files[0]);
    if (ncu::has_profile_extension(files[0])) std::swap(files[0], files[1]);
    open_file(bench_, files[0], {}, [this, other = files[1]] { open_comparison(bench_, other); });
  }

  Workbench& bench_;
  QMainWindow* window_;
};

}  // namespace

void add_file_drop(Workbench& bench) {
  bench.window.setAcceptDrops(true);
  qApp->installEventFilter(new DropFilter(bench));
}

}  // namespace warpglass::ui
