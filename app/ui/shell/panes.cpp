#include "app/ui/shell/panes.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <algorithm>

#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/focus.h"
#include "app/ui/shell/workbench.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

constexpr auto kGeometryKey = "window/geometry";
constexpr auto kLayoutKey = "window/layout";
constexpr auto kSourceWidthKey = "window/source_width";
constexpr auto kSplitKey = "window/split";
constexpr auto kSecondViewKey = "window/second_view";
constexpr auto kSplitSizesKey = "window/split_sizes";
constexpr QSize kMinFirstSize(1280, 720);
constexpr int kMinWideWindow = 1700;
constexpr int kFormWidth = 290;
constexpr int kTabbedWidth = 460;

/// Maximizes on a small screen, since only the window manager knows how much space the frame needs.
void size_for_first_start(QMainWindow& window) {
  const QSize screen = window.screen()->availableSize();
  const QSize preferred = screen * 0.9;
  const bool is_small = preferred.expandedTo(kMinFirstSize) != preferred;
  window.resize(is_small ? screen : preferred);
  if (is_small) window.setWindowState(Qt::WindowMaximized);
}

void go_to_dock(QDockWidget& dock) {
  dock.show();
  dock.raise();
  dock.activateWindow();
  dock.setFocus(Qt::ShortcutFocusReason);
}

// The first side always starts with the summary, where a fault or a hang is reported.
void restore_split(views::ReportPane& pane) {
  const QSettings settings;
  const auto split = static_cast<views::Split>(std::clamp(settings.value(kSplitKey).toInt(), 0, 2));
  if (split == views::Split::none) return;
  pane.set_split(split, settings.value(kSecondViewKey).toString().toStdString());
  pane.splitter().restoreState(settings.value(kSplitSizesKey).toByteArray());
}

void save_split(const views::ReportPane& pane) {
  QSettings settings;
  settings.setValue(kSplitKey, static_cast<int>(pane.split()));
  settings.setValue(kSecondViewKey, QString::fromStdString(pane.views()[pane.visible_views().back()].name));
  settings.setValue(kSplitSizesKey, pane.splitter().saveState());
}

}  // namespace

Panes::Panes(Workbench& bench, QMenu& view)
    : QObject(&bench.window),
      bench_(bench),
      form_{bench.window.findChild<QDockWidget*>("form_dock")},
      source_{bench.window.findChild<QDockWidget*>("source_dock")},
      program_(bench.window.findChild<QDockWidget*>("program_pane")) {
  QMainWindow& window = bench.window;
  window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
  window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  window.setContextMenuPolicy(Qt::NoContextMenu);
  if (!window.restoreGeometry(QSettings().value(kGeometryKey).toByteArray())) size_for_first_start(window);

  for (Pane* pane : {&form_, &source_}) {
    pane->no_title = new QWidget(pane->dock);
    pane->no_title->hide();
    (new QHBoxLayout(pane->no_title))->setContentsMargins({});  // without a layout, its size hint is -1
    const auto retitle = [this] { hide_repeated_titles(); };
    connect(pane->dock, &QDockWidget::visibilityChanged, this, retitle, Qt::QueuedConnection);
    connect(pane->dock, &QDockWidget::dockLocationChanged, this, retitle, Qt::QueuedConnection);
  }
  add_entries(view);
  restore_split(bench.results.pane());
  bench.watch([this] { follow_work(); });
}

void Panes::add_entries(QMenu& view) {
  const auto has_form = [this] { return !bench_.form.isHidden(); };
  QMenu& go = *view.addMenu("Go t&o");
  bench_.add_action(go, "&Launch form", Qt::ALT | Qt::Key_1, [this] { go_to_dock(*form_.dock); }, has_form);
  QAction* to_source =
      bench_.add_action(go, "&Source", Qt::ALT | Qt::Key_2, [this] { go_to_dock(*source_.dock); });
  bench_.add_action(
      go, "&Views", Qt::ALT | Qt::Key_3, [this] { bench_.results.pane().setFocus(Qt::ShortcutFocusReason); },
      [this] { return bench_.results.shown() != nullptr; });
  connect(source_.dock->toggleViewAction(), &QAction::enabledChanged, to_source, &QAction::setEnabled);

  QMenu& panes = *view.addMenu("Pane&s");
  form_.dock->toggleViewAction()->setText("&Launch");
  source_.dock->toggleViewAction()->setText("&Source");
  for (QDockWidget* dock : {form_.dock, source_.dock, program_}) panes.addAction(dock->toggleViewAction());
  panes.addSeparator();
  bench_.add_action(panes, "Side &by side", {}, [this] { arrange(true); }, has_form);
  bench_.add_action(panes, "As &tabs", {}, [this] { arrange(false); }, has_form);
  bench_.add_action(view, "&Reset layout", {}, [this] {
    QSettings().remove(kLayoutKey);
    bench_.results.pane().set_split(views::Split::none);
    if (is_arranged_) arrange(is_wide());
  });
}

bool Panes::is_wide() const { return bench_.window.width() >= kMinWideWindow; }

void Panes::follow_work() {
  const SharedReport& shown = bench_.results.shown();
  const bool has_form = !bench_.form.isHidden();
  const bool has_source = has_form || (shown && shown->listing);
  if (has_source && !std::exchange(is_arranged_, true)) {
    form_.has_content = source_.has_content = true;
    if (bench_.window.restoreState(QSettings().value(kLayoutKey).toByteArray())) {
      source_.width = QSettings().value(kSourceWidthKey, kTabbedWidth).toInt();
      restore_widths();
    } else {
      arrange(is_wide());
    }
    form_.dock->raise();
    had_result_ = false;
  }
  // Qt has already shrunk a pane that lost its content, so that width is not recorded.
  if (form_.has_content == has_form && source_.has_content == has_source) note_widths();
  offer(form_, has_form);
  offer(source_, has_source);

  // Only a file's first result switches panes, so that later ones do not interrupt the user.
  const bool has_result = bench_.results.result() != nullptr;
  if (std::exchange(had_result_, has_result) == has_result) return;
  (has_result && !bench_.keeps_form_in_front ? source_ : form_).dock->raise();
}

void Panes::offer(Pane& pane, bool has_content) {
  pane.dock->toggleViewAction()->setEnabled(has_content);
  if (std::exchange(pane.has_content, has_content) == has_content) return;
  if (!has_content) pane.is_wanted = !pane.dock->isHidden();
  pane.dock->setVisible(has_content && pane.is_wanted);
  restore_widths();
}

void Panes::note_widths() {
  if (is_resizing_ || !is_arranged_) return;
  for (const Pane* pane : {&form_, &source_}) {
    if (!is_on_screen(*pane->dock)) continue;
    for (Pane* one : {&form_, &source_}) {
      if (one == pane || bench_.window.tabifiedDockWidgets(pane->dock).contains(one->dock))
        one->width = pane->dock->width();
    }
  }
}

// Queued, since a width is lost if a pane of the same group comes or goes before it is laid out.
void Panes::restore_widths() {
  if (!is_arranged_ || std::exchange(is_resizing_, true)) return;
  const auto resize = [this] {
    QList<QDockWidget*> docks;
    QList<int> widths;
    for (const Pane* pane : {&form_, &source_}) {
      if (pane->width == 0 || pane->dock->isHidden() || pane->dock->isFloating()) continue;
      docks << pane->dock;
      widths << pane->width;
    }
    bench_.window.resizeDocks(docks, widths, Qt::Horizontal);
    bench_.window.layout()->activate();
    is_resizing_ = false;
  };
  QMetaObject::invokeMethod(this, resize, Qt::QueuedConnection);
}

void Panes::arrange(bool side_by_side) {
  QMainWindow& window = bench_.window;
  for (QDockWidget* dock : {form_.dock, source_.dock}) {
    dock->setFloating(false);
    window.removeDockWidget(dock);
  }
  window.addDockWidget(Qt::LeftDockWidgetArea, form_.dock);
  if (side_by_side) {
    window.splitDockWidget(form_.dock, source_.dock, Qt::Horizontal);
  } else {
    window.addDockWidget(Qt::LeftDockWidgetArea, source_.dock);
    window.tabifyDockWidget(form_.dock, source_.dock);
  }
  for (Pane* pane : {&form_, &source_}) {
    pane->is_wanted = true;
    pane->dock->setVisible(pane->has_content);
  }
  (bench_.results.result() ? source_ : form_).dock->raise();
  form_.width = side_by_side ? kFormWidth : kTabbedWidth;
  source_.width = side_by_side ? (window.width() - kFormWidth) * 2 / 5 : kTabbedWidth;
  restore_widths();
}

void Panes::hide_repeated_titles() {
  for (const Pane* pane : {&form_, &source_}) {
    const bool has_tab =
        std::ranges::any_of(bench_.window.tabifiedDockWidgets(pane->dock), std::not_fn(&QWidget::isHidden));
    QWidget* title = has_tab ? pane->no_title : nullptr;
    if (pane->dock->titleBarWidget() != title) pane->dock->setTitleBarWidget(title);
  }
}

void Panes::save() {
  QSettings settings;
  settings.setValue(kGeometryKey, bench_.window.saveGeometry());
  save_split(bench_.results.pane());
  if (!is_arranged_) return;
  note_widths();
  settings.setValue(kSourceWidthKey, source_.width);
  // Save the layout that the next start needs: both panes available, and no program output.
  offer(form_, true);
  offer(source_, true);
  program_->hide();
  settings.setValue(kLayoutKey, bench_.window.saveState());
}

}  // namespace warpglass::ui
