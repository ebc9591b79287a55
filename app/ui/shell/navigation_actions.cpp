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

void switch_to(views::ReportPane& pane, int tab) {
  pane.setCurrentIndex((tab + pane.count()) % pane.count());
  pane.currentWidget()->setFocus(Qt::ShortcutFocusReason);
}

QKeySequence keys_of_tab(int tab, int count) {
  if (tab == count - 1) return Qt::CTRL | Qt::SHIFT | Qt::Key_C;
  return tab < 10 ? QKeySequence(QString("Ctrl+%1").arg((tab + 1) % 10)) : QKeySequence();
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
  for (int tab = 0; tab < pane.count(); ++tab)
    add(tabs, pane.tabText(tab), keys_of_tab(tab, pane.count()), [&pane, tab] { switch_to(pane, tab); });
  tabs.addSeparator();
  add(tabs, "&Next view", {}, [&pane] {
    switch_to(pane, pane.currentIndex() + 1);
  })->setShortcuts({Qt::CTRL | Qt::Key_Tab, Qt::CTRL | Qt::Key_PageDown});
  add(tabs, "&Previous view", {}, [&pane] {
    switch_to(pane, pane.currentIndex() - 1);
  })->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Tab, Qt::CTRL | Qt::Key_PageUp});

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
