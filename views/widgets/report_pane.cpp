#include "views/widgets/report_pane.h"

#include <QScopedValueRollback>
#include <QTabBar>
#include <map>
#include <utility>

#include "core/report/compare/pairing.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/summary.h"
#include "views/plot/qt_text.h"
#include "views/selection/line_match.h"

namespace warpglass::views {
namespace {

constexpr int kLinesTab = 1;

}  // namespace

ReportPane::ReportPane(QWidget* parent) : QTabWidget(parent) {
  setDocumentMode(true);
  setUsesScrollButtons(false);
  setElideMode(Qt::ElideRight);
  tabBar()->setFocusPolicy(Qt::StrongFocus);  // otherwise keys would still go to the last field after a click
  View* summary = add_view(new_page_view(summary_page), "Summary");
  summary->on_finding_tried = [this](size_t finding) {
    if (on_finding_tried) on_finding_tried(scene_.subject().kernel().findings->at(finding));
  };
  add_view(new_lines_view(), "Lines");
  add_view(new_table_view(buffers_table), "Buffers");
  add_view(new_table_view(counters_table), "Counters");
  first_figure_ = count();
  for (const FigureKind& kind : figure_kinds())
    add_view(kind.name == "arrays"       ? new_arrays_view(kind)
             : kind.pages.tables.empty() ? new_figure_view(kind)
                                         : new_paged_view(kind),
             qt_text(kind.label));
  connect(this, &QTabWidget::currentChanged, tabBar(), [this] {
    if (!is_switching_) select(selection());
  });
}

ReportPane::~ReportPane() { is_switching_ = true; }

View* ReportPane::add_view(View* view, const QString& label) {
  view->on_picked = [this](const Pick& chosen, Gesture gesture) { pick(chosen, gesture); };
  view->on_selected = [this](const Selection& chosen, Gesture gesture) { select(chosen, gesture); };
  view->on_wants_changed = [this] {
    for (const auto& update : navigation_watchers_) update();
  };
  addTab(view, label);
  return view;
}

void ReportPane::set_report(std::shared_ptr<const report::Report> report,
                            std::shared_ptr<const report::Report> against, Baseline baseline) {
  const auto& kernels = report->kernels;
  if (report != scene_.report && report == scene_.against) {  // after a swap, select the matching launch
    const std::vector<report::LaunchPair> pairs = report::pair_launches(*scene_.report, *report);
    const auto pair = std::ranges::find(pairs, selection().kernel, &report::LaunchPair::left);
    if (pair != pairs.end()) chosen_launch_ = pair->right;
  } else if (report != scene_.report && kernels.back().status != report::Status::completed)
    chosen_launch_ = kernels.size() - 1;
  const size_t kernel = chosen_launch_ < kernels.size() ? chosen_launch_ : 0;

  std::map<size_t, LineMatches> matches;
  const auto translate = [&](const Selection& old) -> std::optional<Selection> {
    if (!scene_.report || old.kernel >= kernels.size()) return std::nullopt;
    if (report == scene_.report || old.is_whole_launch()) return old;
    const report::Kernel& from = scene_.report->kernels[old.kernel];
    if (old.line && !matches.contains(old.kernel))
      matches[old.kernel] = match_lines(from, kernels[old.kernel]);
    return carried_over(old, from, kernels[old.kernel], old.line ? matches[old.kernel] : LineMatches{});
  };
  const Selection fresh{kernel};
  const History::Entry entry{kernel == selection().kernel ? translate(selection()).value_or(fresh) : fresh,
                             currentIndex()};
  history_.carry(translate, entry);
  auto detail = report == scene_.report ? scene_.detail : nullptr;
  scene_ = {std::move(report), std::move(against), baseline, entry.selection, std::move(detail)};
  show_entry(entry, true);
}

void ReportPane::clear_report() {
  if (!scene_.report) return;
  scene_ = {};
  history_ = {};
  chosen_launch_ = 0;
  for (int tab = 0; tab < count(); ++tab) static_cast<View*>(widget(tab))->forget_scene();
  for (const auto& update : selection_watchers_) update();
  for (const auto& update : navigation_watchers_) update();
}

report::Query ReportPane::query() const {
  const Selection& chosen = selection();
  report::Query query{.kernel = chosen.kernel, .time = chosen.time, .sets = chosen.sets, .bin = chosen.bin};
  if (scene_.report) current_view().add_wants(query);
  return query;
}

void ReportPane::set_detail(std::shared_ptr<const report::Detail> detail) {
  if (!scene_.report || detail == scene_.detail) return;
  scene_.detail = std::move(detail);
  current_view().set_scene(scene_);
  for (const auto& update : selection_watchers_) update();
}

void ReportPane::show_comparison() {
  Selection shown = selection();
  if (scene_.report && scene_.against) {
    const std::vector<report::LaunchPair> pairs = report::pair_launches(*scene_.report, *scene_.against);
    if (!pairs.empty() && !sides_of(scene_.subject())) shown = {pairs[0].left};
  }
  visit({shown, count() - 1}, false);
}

std::optional<Subject> ReportPane::subject() const {
  return scene_.report ? std::optional(scene_.subject()) : std::nullopt;
}

void ReportPane::select(const Selection& selection, Gesture gesture) {
  visit({selection, gesture == Gesture::open ? kLinesTab : currentIndex()}, gesture == Gesture::step);
}

void ReportPane::pick(const Pick& pick, Gesture gesture) {
  const Selection picked = with_pick(selection(), pick);
  const auto named = std::ranges::find(figure_kinds(), pick.view, &FigureKind::name);
  if (named == figure_kinds().end()) return select(picked, gesture);
  visit({picked, first_figure_ + static_cast<int>(named - figure_kinds().begin())}, false);
}

void ReportPane::select_launch(size_t kernel) {
  chosen_launch_ = kernel;
  if (scene_.report && kernel < scene_.report->kernels.size()) pick({.kernel = kernel});
}

void ReportPane::go(int direction) {
  if (can_go(direction)) show_entry(history_.go(direction));
}

void ReportPane::visit(const History::Entry& entry, bool is_step) {
  if (scene_.report) history_.visit(entry, is_step);
  show_entry(entry);
}

void ReportPane::show_entry(History::Entry entry, bool is_new_report) {
  const Selection before = std::exchange(scene_.selection, entry.selection);
  if (before.kernel != entry.selection.kernel) chosen_launch_ = entry.selection.kernel;
  {
    const QScopedValueRollback switching(is_switching_, true);
    setCurrentIndex(entry.tab);
  }
  if (scene_.report) current_view().set_scene(scene_);
  if (is_new_report || before != entry.selection) {
    for (const auto& update : selection_watchers_) update();
  }
  for (const auto& update : navigation_watchers_) update();
  if (before.kernel != entry.selection.kernel && on_launch_shown) on_launch_shown();
}

void ReportPane::watch_selection(std::function<void()> update) {
  selection_watchers_.push_back(std::move(update));
}

void ReportPane::watch_navigation(std::function<void()> update) {
  navigation_watchers_.push_back(std::move(update));
}

std::optional<Figure> ReportPane::current_figure() const {
  return scene_.report ? current_view().figure() : std::nullopt;
}

}  // namespace warpglass::views
