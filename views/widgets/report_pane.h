#pragma once

#include <QTabWidget>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "views/figures/figure.h"
#include "views/selection.h"

class QComboBox;

namespace warpglass::views {

class View;

/// Every view of a report, as tabs that follow one selection. A hidden view catches up when it is shown.
class ReportPane : public QTabWidget {
 public:
  explicit ReportPane(QWidget* parent = nullptr);

  /// The report has at least one kernel. The selection stays on its launch and line if they are still there.
  void set_report(std::shared_ptr<const report::Report> report,
                  std::shared_ptr<const report::Report> against = {});

  /// Brings up the Compare tab, on a launch that has a partner if the selected one has none.
  void show_comparison();

  const Selection& selection() const { return selection_; }
  void select_launch(size_t kernel);
  void select_line(size_t line);  ///< In Kernel::lines.

  void step_to_line(size_t line) { select_line(line); }
  void pick(const Pick& pick) { select(with_pick(selection_, pick)); }

  /// What the views show, until the report changes.
  std::optional<Subject> subject() const {
    return report_ ? std::optional(Subject{*report_, selection_, against_.get()}) : std::nullopt;
  }

  /// Has `update` called whenever the report or the selection changes.
  void watch_selection(std::function<void()> update);

  /// The current tab's figure, if it has one.
  std::optional<Figure> current_figure() const;
  bool shows_figure() const { return currentIndex() >= first_figure_; }

  std::function<void(const report::Finding&)> on_finding_tried;  ///< It has a what-if.
  std::function<void()> on_launch_shown;                         ///< The user chose it in the pane's box.

 private:
  struct Tab {
    View* view = nullptr;
    std::shared_ptr<const report::Report> report;  ///< What it shows, kept alive for it.
    std::shared_ptr<const report::Report> against;
    Selection selection;
  };

  View* add_view(View* view, const QString& label);
  void select(Selection selection);
  void refresh();

  std::shared_ptr<const report::Report> report_;
  std::shared_ptr<const report::Report> against_;
  Selection selection_;
  size_t chosen_launch_ = 0;  ///< Outlasts reports that lack it, such as a running launch's estimates.
  std::vector<Tab> tabs_;
  std::vector<std::function<void()>> watchers_;
  int first_figure_ = 0;
  QComboBox* launches_;
};

}  // namespace warpglass::views
