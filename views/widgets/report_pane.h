#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "views/widgets/history.h"
#include "views/widgets/view_tabs.h"

namespace warpglass::views {

/// Every view of a report, following one selection. A hidden view catches up when it is shown.
class ReportPane : public ViewTabs {
 public:
  explicit ReportPane(QWidget* parent = nullptr);

  /// The report has at least one kernel. The selection and its history keep what the report still has.
  void set_report(std::shared_ptr<const report::Report> report,
                  std::shared_ptr<const report::Report> against = {}, Baseline baseline = Baseline::neither);

  /// Forgets the report, the selection and its history.
  void clear_report();

  /// What the selection and the visible views need of a replay. It changes only with `watch_navigation`'s
  /// calls.
  report::Query query() const;
  /// For the current report, which forgets it when it is replaced. Null if there can be no replay.
  void set_detail(std::shared_ptr<const report::Detail> detail);
  const std::shared_ptr<const report::Detail>& detail() const { return scene_.detail; }

  /// Shows the Compare tab. If the selected launch has no match in the other report, it selects one that has.
  void show_comparison();

  /// What the views show, until the report changes.
  std::optional<Subject> subject() const;

  /// The same, for keeping beyond that.
  const Scene& scene() const { return scene_; }

  const std::shared_ptr<const report::Report>& shown() const { return scene_.report; }

  const Selection& selection() const { return scene_.selection; }
  void select(const Selection& selection, Gesture gesture = Gesture::click);
  void pick(const Pick& pick, Gesture gesture = Gesture::click);
  void select_launch(size_t kernel);
  void step_to_line(size_t line) { pick({line}, Gesture::step); }

  /// Moves through the history of selections and views: back for -1, and forward for 1.
  bool can_go(int direction) const { return history_.can_go(direction); }
  void go(int direction);

  /// Calls `update` whenever the report or the selection changes.
  void watch_selection(std::function<void()> update);

  /// Calls `update` whenever the report, the selection or the visible views change.
  void watch_navigation(std::function<void()> update);

  /// The current view's figure, if it has one.
  std::optional<Figure> current_figure() const;
  bool shows_figure() const { return current().has_figure; }

  std::function<void(const report::Finding&)> on_finding_tried;  ///< The finding has a what-if.
  std::function<void()> on_shown;                                ///< The user went to another launch or view.

 private:
  void follow_tabs(bool is_same_views) override;
  void lead_to(std::string_view view, const Selection& selection);
  void update_views();
  void visit(const History::Entry& entry, bool is_step);
  void show_entry(const History::Entry& entry, bool is_new_report = false);

  Scene scene_;
  History history_;
  size_t chosen_launch_ = 0;  ///< Kept across reports that lack it, such as a running launch's estimates.
  std::vector<std::function<void()>> selection_watchers_;
  std::vector<std::function<void()>> navigation_watchers_;
  size_t announced_view_ = 0;  ///< The current view when `on_shown` was last called.
};

}  // namespace warpglass::views
