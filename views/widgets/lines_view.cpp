#include <QSplitter>
#include <QVBoxLayout>

#include "views/figures/pages/line_details.h"
#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

class LinesView : public View {
 public:
  LinesView()
      : table_(adopt(new_table_view(lines_table))), details_(adopt(new_page_view(line_details_page))) {
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(table_);
    splitter->addWidget(details_);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({1100, 900});
    new_column()->addWidget(splitter);
    setFocusProxy(table_);
  }

 protected:
  void present(const Scene& /*before*/) override {
    table_->set_scene(scene());
    details_->set_scene(scene());
    details_->setVisible(!scene().subject().kernel().lines.empty());
  }

 private:
  View* table_;
  View* details_;
};

}  // namespace

View* new_lines_view() { return new LinesView; }

}  // namespace warpglass::views
