#include "app/ui/shell/focus.h"

#include <QApplication>
#include <QDockWidget>
#include <QMainWindow>

#include "app/ui/shell/workbench.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

QDockWidget* dock_around(QWidget* widget) {
  for (; widget != nullptr; widget = widget->parentWidget()) {
    if (auto* dock = qobject_cast<QDockWidget*>(widget)) return dock;
  }
  return nullptr;
}

/// Moves the focus to the views if it is in a covered pane or in `stray`, where typing would make unseen
/// edits. The check is queued because panes change in several steps, but it still runs before the next key
/// press.
void check_focus_soon(Workbench& bench, const QDockWidget* stray = nullptr) {
  const auto check = [&bench, stray] {
    const QDockWidget* dock = dock_around(bench.window.focusWidget());
    if (dock == nullptr || (dock != stray && is_on_screen(*dock))) return;
    QWidget& views = bench.results.pane();
    (views.isVisible() ? views : bench.results).setFocus();
  };
  QMetaObject::invokeMethod(&bench.results, check, Qt::QueuedConnection);
}

void follow_focus(Workbench& bench, QWidget* old, QWidget* now) {
  QDockWidget* dock = dock_around(now);
  if (dock == nullptr) return;
  const bool is_arrival = old != nullptr && old->window() == now->window() && dock_around(old) != dock;
  // A widget that is hidden or disabled passes the focus to the next one. Any other move is the user's.
  if (is_arrival && (!old->isVisible() || !old->isEnabled())) return check_focus_soon(bench, dock);
  if (is_arrival && !is_on_screen(*dock)) dock->raise();
  check_focus_soon(bench);
}

}  // namespace

bool is_on_screen(const QWidget& widget) { return !widget.visibleRegion().isEmpty(); }

void add_focus_guard(Workbench& bench) {
  for (const QDockWidget* dock : bench.window.findChildren<QDockWidget*>())
    QObject::connect(dock, &QDockWidget::visibilityChanged, &bench.results,
                     [&bench] { check_focus_soon(bench); });
  QObject::connect(qApp, &QApplication::focusChanged, &bench.results,
                   [&bench](QWidget* old, QWidget* now) { follow_focus(bench, old, now); });
}

}  // namespace warpglass::ui
