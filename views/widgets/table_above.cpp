#include <QSplitter>
#include <QVBoxLayout>
#include <algorithm>

#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

class TableAbove : public View {
 public:
  TableAbove(DescribeTable describe, View* details)
      : table_(adopt(new_table_view(describe))),
        details_(adopt(details)),
        splitter_(new QSplitter(Qt::Vertical)) {
    splitter_->addWidget(table_);
    splitter_->addWidget(details_);
    splitter_->setChildrenCollapsible(false);
    connect(splitter_, &QSplitter::splitterMoved, this, [this] { is_sized_by_user_ = true; });
    new_column()->addWidget(splitter_);
    setFocusProxy(table_);
  }

  std::optional<Figure> figure() override { return details_->figure(); }

 protected:
  void present(const Scene& /*before*/) override {
    table_->set_scene(scene());
    details_->set_scene(scene());
    details_->setVisible(table_->sizeHint().isValid());
    fit_table();
  }

  void resizeEvent(QResizeEvent* /*event*/) override { fit_table(); }

 private:
  void fit_table() {
    if (is_sized_by_user_) return;
    const int wanted = std::clamp(table_->sizeHint().height(), 1, std::max(1, height() * 11 / 20));
    splitter_->setSizes({wanted, height() - wanted});
  }

  View* table_;
  View* details_;
  QSplitter* splitter_;
  bool is_sized_by_user_ = false;
};

}  // namespace

View* new_table_above(DescribeTable describe, View* details) { return new TableAbove(describe, details); }

}  // namespace warpglass::views
