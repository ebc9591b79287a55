#include "views/widgets/view.h"

#include <QUrl>
#include <QVBoxLayout>

#include "views/figures/pages/html.h"
#include "views/selection/calls.h"
#include "views/selection/relations.h"

namespace warpglass::views {

void View::forget_scene() {
  is_scene_foreign_ = true;
  for (View* part : parts_) part->forget_scene();
}

View* View::adopt(View* part) {
  parts_.push_back(part);
  part->on_picked = [this](const Pick& pick, Gesture gesture) { on_picked(pick, gesture); };
  part->on_selected = [this](const Selection& selection, Gesture gesture) {
    on_selected(selection, gesture);
  };
  part->on_wants_changed = [this] { on_wants_changed(); };
  part->on_finding_tried = [this](size_t finding) { on_finding_tried(finding); };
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
  if (link.path() == html::kCallLink) return pick_of(kernel, kernel.call_sites->at(index));
  if (link.path() == html::kWaitLink) return pick_of(kernel, kernel.hang->waits.at(index));
  if (link.path() == html::kOpenLink) {
    const report::Finding& finding = kernel.findings->at(index);
    return pick_at(kernel, finding.file, finding.line, finding.call_stack);
  }
  return {.line = index};
}

}  // namespace warpglass::views
