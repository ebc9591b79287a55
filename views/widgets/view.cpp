#include "views/widgets/view.h"

#include <QUrl>
#include <QVBoxLayout>

#include "views/figures/pages/html.h"
#include "views/selection/relations.h"

namespace warpglass::views {

View* View::adopt(View* part) {
  part->on_picked = [this](const Pick& pick, Gesture gesture) { on_picked(pick, gesture); };
  return part;
}

QVBoxLayout* View::new_column() {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  return layout;
}

Pick pick_of_link(const QUrl& link, const report::Kernel& kernel) {
  const size_t index = link.fragment().toULongLong();
  if (link.path() == html::kTryLink) return {};
  if (link.path() == html::kBufferLink) return {.buffer = index};
  if (link.path() == html::kWaitLink) return pick_of(kernel, kernel.hang->waits.at(index));
  return {.line = index};
}

}  // namespace warpglass::views
