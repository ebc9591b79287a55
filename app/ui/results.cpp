#include "app/ui/results.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <utility>

#include "app/ui/chrome.h"
#include "views/qt_text.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {

Results::Results()
    : banner_(new Banner),
      estimate_bar_(new QLabel),
      beside_label_(new QLabel),
      beside_bar_(new_beside_bar()),
      pages_(new QStackedWidget),
      unpredicted_(new_notice("No prediction yet",
                              "Check the kernel, its launch and its arguments, then press Predict.")),
      pane_(new views::ReportPane) {
  estimate_bar_->setObjectName("estimate");
  estimate_bar_->setText(
      "<b>Estimate</b> &nbsp; from a sample of the running launch. It is refined until the result arrives.");
  estimate_bar_->setMinimumWidth(1);
  pages_->addWidget(unpredicted_);
  pages_->addWidget(pane_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget* bar : std::array<QWidget*, 3>{banner_, estimate_bar_, beside_bar_}) {
    layout->addWidget(bar);
    bar->hide();
  }
  layout->addWidget(pages_, 1);
}

QWidget* Results::new_beside_bar() {
  auto* bar = new QFrame;
  bar->setObjectName("beside");
  beside_label_->setObjectName("beside_name");
  beside_label_->setTextFormat(Qt::PlainText);
  beside_label_->setMinimumWidth(1);  // a long name must not widen the window
  auto* swap = new QPushButton("Swap");
  swap->setObjectName("swap");
  swap->setToolTip("Show the other report in every view");
  auto* remove = new QPushButton("Remove");
  remove->setObjectName("remove_beside");
  connect(swap, &QPushButton::clicked, this, [this] {
    is_swapped_ = !is_swapped_;
    present();
  });
  connect(remove, &QPushButton::clicked, this, [this] { set_beside(nullptr); });
  auto* layout = new QHBoxLayout(bar);
  layout->setContentsMargins(10, 3, 8, 3);
  layout->addWidget(beside_label_, 1);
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
  present();
}

void Results::set_beside(SharedReport report, const QString& name) {
  if (report == beside_) return;
  beside_ = std::move(report);
  beside_name_ = name;
  is_swapped_ &= beside_ != nullptr;
  present();
}

void Results::present() {
  shown_ = estimate_ ? estimate_ : result_;
  SharedReport other = beside_;
  if (is_swapped_ || !shown_) std::swap(shown_, other);
  if (shown_) pane_->set_report(shown_, other);
  pages_->setCurrentWidget(shown_ ? pane_ : placeholder_);
  estimate_bar_->setVisible(estimate_ != nullptr);
  beside_bar_->setVisible(beside_ != nullptr);
  const bool shows_beside = is_swapped_ || !other;
  beside_label_->setText((shows_beside ? "The views show: " : "Compared with: ") + beside_name_);
  if (on_change) on_change();
}

}  // namespace warpglass::ui
