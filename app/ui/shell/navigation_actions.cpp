#include <QApplication>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>
#include <algorithm>

#include "app/ui/shell/features.h"
#include "core/report/derived.h"
#include "views/figures/parts.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

/// Makes the mouse's back and forward buttons move through the history anywhere in the window.
class SideButtons : public QObject {
 public:
  explicit SideButtons(Workbench& bench)
      : QObject(&bench.window), window_(bench.window), pane_(bench.results.pane()) {
    qApp->installEventFilter(this);
  }

 protected:
  bool eventFilter(QObject* target, QEvent* event) override {
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonDblClick)
      return false;
    const Qt::MouseButton button = static_cast<QMouseEvent*>(event)->button();
    const auto* widget = qobject_cast<QWidget*>(target);
    if ((button != Qt::BackButton && button != Qt::ForwardButton) || !widget || widget->window() != &window_)
      return false;
    pane_.go(button == Qt::BackButton ? -1 : 1);
    return true;
  }

 private:
  const QWidget& window_;
  views::ReportPane& pane_;
};

/// Steps through the lines that have memory traffic, in descending order of wasted bytes.
void step_by_waste(views::ReportPane& pane, int direction) {
  const auto& lines = pane.subject()->kernel().lines;
  std::vector<size_t> ranked;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (report::cost_bytes(lines[i].counters) > 0) ranked.push_back(i);
  }
  if (ranked.empty()) return;
  std::ranges::stable_sort(ranked, std::greater{}, [&](size_t i) {
    return std::pair(report::excess_bytes(lines[i].counters), report::cost_bytes(lines[i].counters));
  });
  std::optional<size_t> present;
  for (size_t rank = 0; rank < ranked.size(); ++rank) {
    if (ranked[rank] == pane.selection().line) present = rank;
  }
  pane.step_to_line(ranked[views::stepped(present, ranked.size(), direction)]);
}

void switch_to(views::ReportPane& pane, size_t view) {
  pane.show_view(pane.views()[view].name);
  pane.current_view().setFocus(Qt::ShortcutFocusReason);
}

/// Passes over the view on the other side.
void switch_to_next(views::ReportPane& pane, int direction) {
  const size_t count = pane.views().size();
  size_t view = pane.current_index();
  while (std::ranges::count(pane.visible_views(), view) > 0) view = (view + count + direction) % count;
  switch_to(pane, view);
}

void switch_sides(views::ReportPane& pane) {
  const std::vector<size_t> visible = pane.visible_views();
  switch_to(pane, visible.front() == pane.current_index() ? visible.back() : visible.front());
}

/// Ctrl and a digit go to the first view of that group.
QKeySequence keys_of_view(const std::vector<views::ListedView>& all, size_t view) {
  if (all[view].name == "compare") return Qt::CTRL | Qt::SHIFT | Qt::Key_C;
  const auto starts_group = [&](size_t i) { return i == 0 || all[i].group != all[i - 1].group; };
  int group = 0;
  for (size_t i = 0; i <= view; ++i) group += starts_group(i) ? 1 : 0;
  return starts_group(view) && group < 10 ? QKeySequence(QString("Ctrl+%1").arg(group)) : QKeySequence();
}

void add_split_entries(Workbench& bench, QMenu& menu) {
  views::ReportPane& pane = bench.results.pane();
  const auto add = [&](const QString& text, const QKeySequence& keys, views::Split split) {
    QAction* action = bench.add_action(
        menu, text, keys,
        [&pane, split] { pane.set_split(pane.split() == split ? views::Split::none : split); },
        [&bench] { return bench.results.shown() != nullptr; });
    action->setCheckable(true);
    pane.watch_navigation([&pane, action, split] { action->setChecked(pane.split() == split); });
  };
  add("&Side by side", Qt::CTRL | Qt::Key_T, views::Split::side_by_side);
  add("One &above the other", Qt::CTRL | Qt::SHIFT | Qt::Key_T, views::Split::stacked);
}

}  // namespace

void add_navigation_actions(Workbench& bench, QMenu& menu) {
  views::ReportPane& pane = bench.results.pane();
  const auto add = [&](
                       QMenu& to, const QString& text, const QKeySequence& keys, std::function<void()> act,
                       std::function<bool()> is_possible = [] { return true; }) {
    QAction* action = bench.add_action(to, text, keys, std::move(act));
    action->setEnabled(false);
    pane.watch_navigation([&pane, action, is_possible = std::move(is_possible)] {
      action->setEnabled(pane.subject() && is_possible());
    });
    return action;
  };
  add(menu, "&Back", Qt::ALT | Qt::Key_Left, [&pane] { pane.go(-1); }, [&pane] { return pane.can_go(-1); });
  add(menu, "&Forward", Qt::ALT | Qt::Key_Right, [&pane] { pane.go(1); }, [&pane] { return pane.can_go(1); });
  new SideButtons(bench);
  menu.addSeparator();

  QMenu& tabs = *menu.addMenu("Show &view");
  for (size_t view = 0; view < pane.views().size(); ++view)
    add(tabs, pane.views()[view].label, keys_of_view(pane.views(), view),
        [&pane, view] { switch_to(pane, view); });
  tabs.addSeparator();
  add(tabs, "&Next view", {}, [&pane] {
    switch_to_next(pane, 1);
  })->setShortcuts({Qt::CTRL | Qt::Key_Tab, Qt::CTRL | Qt::Key_PageDown});
  add(tabs, "&Previous view", {}, [&pane] {
    switch_to_next(pane, -1);
  })->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Tab, Qt::CTRL | Qt::Key_PageUp});
  QMenu& two = *menu.addMenu("&Two views");
  add_split_entries(bench, two);
  add(
      two, "Go to the &other view", Qt::ALT | Qt::Key_4, [&pane] { switch_sides(pane); },
      [&pane] { return pane.split() != views::Split::none; });

  const auto has_lines = [&pane] { return !pane.subject()->kernel().lines.empty(); };
  add(menu, "&Next line by wasted bytes", Qt::Key_F4, [&pane] { step_by_waste(pane, 1); }, has_lines);
  add(
      menu, "&Previous line by wasted bytes", Qt::SHIFT | Qt::Key_F4, [&pane] { step_by_waste(pane, -1); },
      has_lines);
  add(
      menu, "Ne&xt launch", Qt::ALT | Qt::Key_PageDown,
      [&pane] { pane.select_launch(pane.selection().kernel + 1); },
      [&pane] { return pane.selection().kernel + 1 < pane.subject()->report.kernels.size(); });
  add(
      menu, "Previous la&unch", Qt::ALT | Qt::Key_PageUp,
      [&pane] { pane.select_launch(pane.selection().kernel - 1); },
      [&pane] { return pane.selection().kernel > 0; });
  add(
      menu, "&Clear the selection", Qt::CTRL | Qt::SHIFT | Qt::Key_A,
      [&pane] { pane.select({pane.selection().kernel}); },
      [&pane] { return !pane.selection().is_whole_launch(); });
}

}  // namespace warpglass::ui
