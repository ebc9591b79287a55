#include "views/widgets/report_pane.h"

#include <QComboBox>
#include <algorithm>
#include <utility>

#include "core/report/derived.h"
#include "core/report/pairing.h"
#include "views/compare/sides.h"
#include "views/pages/program.h"
#include "views/pages/summary.h"
#include "views/qt_text.h"
#include "views/widgets/view.h"

namespace warpglass::views {

ReportPane::ReportPane(QWidget* parent) : QTabWidget(parent), launches_(new QComboBox(this)) {
  setDocumentMode(true);
  launches_->setObjectName("shown_launch");
  launches_->setToolTip("The launch that the views show");
  launches_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  launches_->hide();
  connect(launches_, &QComboBox::activated, this, [this](int index) {
    select_launch(index);
    if (on_launch_shown) on_launch_shown();
  });

  View* summary = add_view(new_page_view(summary_page), "Summary");
  View* lines = add_view(new_lines_view(), "Lines");
  const auto open_line = [this, lines](size_t line) {
    select({selection_.kernel, line});
    setCurrentWidget(lines);
  };
  summary->on_line_chosen = open_line;
  summary->on_finding_tried = [this](size_t finding) {
    if (on_finding_tried) on_finding_tried(report_->kernels[selection_.kernel].findings->at(finding));
  };
  add_view(new_table_view(buffers_table), "Buffers");
  add_view(new_table_view(counters_table), "Counters");
  first_figure_ = count();
  for (const FigureKind& kind : figure_kinds()) {
    View* view = add_view(kind.pages.tables.empty() ? new_figure_view(kind) : new_paged_view(kind),
                          qt_text(kind.label));
    if (kind.opens_lines) view->on_line_chosen = open_line;
  }
  connect(this, &QTabWidget::currentChanged, launches_, [this] { refresh(); });
}

View* ReportPane::add_view(View* view, const QString& label) {
  view->on_line_chosen = [this](size_t line) { select({selection_.kernel, line}); };
  tabs_.push_back({view});
  addTab(view, label);
  return view;
}

void ReportPane::set_report(std::shared_ptr<const report::Report> report,
                            std::shared_ptr<const report::Report> against) {
  const auto& kernels = report->kernels;
  if (report != report_ && kernels.back().status != "completed") chosen_launch_ = kernels.size() - 1;
  const size_t kernel = chosen_launch_ < kernels.size() ? chosen_launch_ : 0;
  std::optional<size_t> line;
  if (report_ && selection_.line) {
    const report::Line& chosen = report_->kernels[selection_.kernel].lines[*selection_.line];
    line = report::find_line(kernels[kernel], chosen.file, chosen.line);
  }

  launches_->clear();
  for (size_t i = 0; i < kernels.size(); ++i) {
    launches_->addItem(qt_text(launch_label(*report, i)));
  }
  setCornerWidget(kernels.size() > 1 ? launches_ : nullptr);
  launches_->setVisible(kernels.size() > 1);
  report_ = std::move(report);
  against_ = std::move(against);
  select({kernel, line ? line : report::worst_line(report_->kernels[kernel])});
}

void ReportPane::show_comparison() {
  if (report_ && against_) {
    const std::vector<report::LaunchPair> pairs = report::pair_launches(*report_, *against_);
    if (!pairs.empty() && !sides_of({*report_, selection_, against_.get()})) select_launch(pairs[0].left);
  }
  setCurrentIndex(count() - 1);
}

void ReportPane::select_launch(size_t kernel) {
  chosen_launch_ = kernel;
  if (!report_ || kernel >= report_->kernels.size() || kernel == selection_.kernel) return;
  select({kernel, report::worst_line(report_->kernels[kernel])});
}

void ReportPane::select(Selection selection) {
  selection_ = selection;
  launches_->setCurrentIndex(static_cast<int>(selection.kernel));
  refresh();
  for (const auto& update : watchers_) update();
}

void ReportPane::select_line(size_t line) { select({selection_.kernel, line}); }

void ReportPane::watch_selection(std::function<void()> update) { watchers_.push_back(std::move(update)); }

void ReportPane::refresh() {
  if (!report_) return;
  Tab& tab = tabs_[currentIndex()];
  if (tab.report == report_ && tab.against == against_ && tab.selection == selection_) return;
  // Noted first, since a view may answer by choosing the line that it was just given.
  const std::pair previous(std::exchange(tab.report, report_), std::exchange(tab.against, against_));
  tab.selection = selection_;
  tab.view->present({*report_, selection_, against_.get()});
}

std::optional<Figure> ReportPane::current_figure() const { return tabs_[currentIndex()].view->figure(); }

}  // namespace warpglass::views
