#include <QBoxLayout>

#include "views/figures/pages/summary.h"
#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

class Dashboard : public View {
 public:
  Dashboard()
      : page_(adopt(new_page_view(summary_page))), gallery_(adopt(new_gallery())), layout_(new_column()) {
    layout_->addWidget(page_);
    layout_->addWidget(gallery_);
    setFocusProxy(page_);
  }

 protected:
  void present(const Scene& /*before*/) override {
    page_->set_scene(scene());
    gallery_->set_scene(scene());
  }

  /// The pictures go below the text if they would leave it too narrow.
  void resizeEvent(QResizeEvent* /*event*/) override {
    constexpr int kMinTextWidth = 570;
    constexpr int kMinGalleryWidth = 180;
    const bool is_beside = width() >= kMinTextWidth + kMinGalleryWidth;
    layout_->setDirection(is_beside ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    const int text_width = std::max(kMinTextWidth, width() * 3 / 5);
    layout_->setStretch(0, is_beside ? text_width : 7);
    layout_->setStretch(1, is_beside ? width() - text_width : 3);
  }

 private:
  View* page_;
  View* gallery_;
  QBoxLayout* layout_;
};

}  // namespace

View* new_dashboard() { return new Dashboard; }

}  // namespace warpglass::views
