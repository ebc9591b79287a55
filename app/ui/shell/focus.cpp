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

/// Unless the focus is in a pane that is in sight and is not `stray`, the views take it: a key would edit any
/// pane. Queued, since panes come and go in several steps; that is still ahead of the next key.
void check_focus_soon(Workbench& bench, const QDockWidget* stray = nullptr) {
  const auto check = [&bench, stray] {
    const QDockWidget* dock = dock_around(bench.window.focusWidget());
    if (dock == nullptr || (dock != stray && is_in_sight(*dock))) return;
    QWidget& views = bench.results.pane();
    (views.isVisible() ? views : bench.results).setFocus();
  };
  QMetaObject::invokeMethod(&bench.results, check, Qt::QueuedConnection);
}

void follow_focus(Workbench& bench, QWidget* old, QWidget* now) {
  QDockWidget* dock = dock_around(now);
  if (dock == nullptr) return;
  const bool is_arrival = old != nullptr && old->window() == now->window() && dock_around(old) != dock;
  // A widget that goes away hands the focus to whichever is next. Any other move is the user's.
  if (is_arrival && (!old->isVisible() || !old->isEnabled())) return check_focus_soon(bench, dock);
  if (is_arrival && !is_in_sight(*dock)) dock->raise();
  check_focus_soon(bench);
}

}  // namespace

bool is_in_sight(const QWidget& widget) { return !widget.visibleRegion().isEmpty(); }

void add_focus_guard(Workbench& bench) {
  for (const QDockWidget* dock : bench.window.findChildren<QDockWidget*>())
    QObject::connect(dock, &QDockWidget::visibilityChanged, &bench.results,
                     [&bench] { check_focus_soon(bench); });
  QObject::connect(qApp, &QApplication::focusChanged, &bench.results,
                   [&bench](QWidget* old, QWidget* now) { follow_focus(bench, old, now); });
}

}  // namespace warpglass::ui
