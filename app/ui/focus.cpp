#include "app/ui/focus.h"

#include <QApplication>
#include <QDockWidget>
#include <QMainWindow>

#include "app/ui/workbench.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

QDockWidget* covered_dock_of(QWidget* widget) {
  for (; widget != nullptr; widget = widget->parentWidget()) {
    if (auto* dock = qobject_cast<QDockWidget*>(widget)) return is_in_sight(*dock) ? nullptr : dock;
  }
  return nullptr;
}

/// The views take it, and not the pane in front, since a stray key would edit that one too.
void move_focus_into_sight(Workbench& bench) {
  if (covered_dock_of(bench.window.focusWidget()) == nullptr) return;
  QWidget& views = bench.results.pane();
  (views.isVisible() ? views : bench.results).setFocus();
}

}  // namespace

bool is_in_sight(const QWidget& widget) { return !widget.visibleRegion().isEmpty(); }

void add_focus_guard(Workbench& bench) {
  // Queued, since panes come and go in several steps. That is still ahead of the next key.
  const auto check_soon = [&bench] {
    QMetaObject::invokeMethod(
        &bench.results, [&bench] { move_focus_into_sight(bench); }, Qt::QueuedConnection);
  };
  for (const QDockWidget* dock : bench.window.findChildren<QDockWidget*>())
    QObject::connect(dock, &QDockWidget::visibilityChanged, &bench.results, check_soon);
  QObject::connect(
      qApp, &QApplication::focusChanged, &bench.results, [check_soon](QWidget* old, QWidget* now) {
        QDockWidget* dock = covered_dock_of(now);
        if (dock == nullptr) return;
        // The user went there with Tab or a mnemonic, unless the last widget lost the focus by going away.
        if (old != nullptr && old->window() == now->window() && old->isEnabled() && is_in_sight(*old))
          dock->raise();
        check_soon();
      });
}

}  // namespace warpglass::ui
