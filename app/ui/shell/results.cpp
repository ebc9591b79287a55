#include "app/ui/shell/results.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <utility>

#include "app/ui/shell/chrome.h"
#include "core/report/document/readable.h"
#include "views/plot/qt_text.h"
#include "views/widgets/report_pane.h"
#include "views/widgets/selection_bar.h"

namespace warpglass::ui {

Results::Results()
    : banner_(new Banner),
      estimate_bar_(new QLabel),
      comparison_label_(new QLabel),
      comparison_bar_(new_comparison_bar()),
      pages_(new QStackedWidget),
      unpredicted_(new_notice("No prediction yet",
                              "Check the kernel, its launch and its arguments, then press Predict.")),
      pane_(new views::ReportPane),
      report_page_(new_report_page()) {
  estimate_bar_->setObjectName("estimate");
  estimate_bar_->setText(
      "<b>Estimate</b> &nbsp; from a sample of the running launch. It is refined until the prediction "
      "finishes.");
  estimate_bar_->setMinimumWidth(1);
  pages_->addWidget(unpredicted_);
  pages_->addWidget(report_page_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget* bar : std::array<QWidget*, 3>{banner_, estimate_bar_, comparison_bar_}) {
    layout->addWidget(bar);
    bar->hide();
  }
  layout->addWidget(pages_, 1);
}

QWidget* Results::new_report_page() {
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(views::new_selection_bar(*pane_));
  layout->addWidget(pane_, 1);
  layout->addWidget(views::new_relation_strip(*pane_));
  return page;
}

QWidget* Results::new_comparison_bar() {
  auto* bar = new QFrame;
  bar->setObjectName("comparison_bar");
  comparison_label_->setObjectName("comparison_name");
  comparison_label_->setTextFormat(Qt::PlainText);
  comparison_label_->setSizePolicy(QSizePolicy::Ignored,
                                   QSizePolicy::Preferred);  // a long name must not widen the window
  auto* swap = new QPushButton("Swap");
  swap->setObjectName("swap");
  swap->setToolTip("Show the other report in every view");
  auto* remove = new QPushButton("Remove");
  remove->setObjectName("stop_comparing");
  remove->setToolTip("Stop comparing (Ctrl+Shift+B)");
  connect(swap, &QPushButton::clicked, this, [this] {
    is_swapped_ = !is_swapped_;
    present();
  });
  connect(remove, &QPushButton::clicked, this, &Results::stop_comparing);
  auto* layout = new QHBoxLayout(bar);
  layout->setContentsMargins(10, 2, 8, 2);
  layout->addWidget(comparison_label_, 1);
  layout->addWidget(swap);
  layout->addWidget(remove);
  return bar;
}

void Results::set_welcome(QWidget* page) { pages_->setCurrentIndex(pages_->addWidget(page)); }

void Results::add_page(QWidget* page) { pages_->addWidget(page); }

void Results::set_placeholder(QWidget* page) {
  const bool is_shown = pages_->currentWidget() == placeholder_;
  placeholder_ = page ? page : unpredicted_;
  if (is_shown) pages_->setCurrentWidget(placeholder_);
}

void Results::unswap() {
  if (std::exchange(is_swapped_, false)) present();
}

void Results::set_result(SharedReport report, std::optional<Recipe> recipe) {
  recipe_ = std::move(recipe);
  result_ = std::move(report);
  estimate_ = nullptr;
  is_swapped_ = false;
  present();
}

void Results::set_estimate(SharedReport estimate) {
  if (estimate == estimate_) return;
  estimate_ = std::move(estimate);
  is_swapped_ &= !is_what_if_;
  present();
}

void Results::set_other_report(SharedReport report, const QString& name) {
  if (report == other_) return;
  other_ = std::move(report);
  other_name_ = name;
  const bool was_what_if = std::exchange(is_what_if_, false);
  is_swapped_ &= other_ != nullptr && !was_what_if;
  present();
}

void Results::show_what_if(SharedReport report, const QString& name) {
  set_other_report(std::move(report),
                   name);  // first, so that the selection follows its launch through the swap
  is_what_if_ = is_swapped_ = true;
  present();
}

void Results::pin_baseline() {
  baseline_ = result_;
  other_ = nullptr;
  is_swapped_ = false;
  present();
}

void Results::stop_comparing() {
  (other_ ? other_ : baseline_) = nullptr;
  is_swapped_ = false;
  present();
}

void Results::present() {
  shown_ = estimate_ ? estimate_ : result_;
  SharedReport other =
      shown_ ? other_report() : other_;  // a baseline alone would look like this file's result
  const bool has_other = other != nullptr;
  const bool shows_other = has_other && (is_swapped_ || !shown_);
  if (shows_other) std::swap(shown_, other);
  views::Baseline role = views::Baseline::neither;
  if (has_other && !other_) role = shows_other ? views::Baseline::report : views::Baseline::against;
  if (shown_) {
    pane_->set_report(shown_, other, role);
  } else {
    pane_->clear_report();
  }
  pages_->setCurrentWidget(shown_ ? report_page_ : placeholder_);
  estimate_bar_->setVisible(estimate_ != nullptr);
  comparison_bar_->setVisible(has_other);
  if (has_other) {
    const QString name =
        other_ ? other_name_
               : views::qt_text("the baseline, " + report::caption_of(*baseline_, baseline_->kernels[0]));
    const bool is_just_pinned = !other_ && shown_ == other;
    comparison_label_->setText(
        is_just_pinned
            ? "This is the baseline. Edit the kernel or its launch, and every view shows the change."
            : (shows_other ? "Showing: " : "Compared with: ") + name);
    comparison_label_->setToolTip(views::plain_tooltip(name.toStdString()));
  }
  if (on_change) on_change();
}

}  // namespace warpglass::ui
