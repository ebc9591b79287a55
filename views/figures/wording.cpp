#include "views/figures/wording.h"

#include <set>

#include "core/base/short_paths.h"

namespace warpglass::views {
namespace {

std::vector<Panel*> panels_in(Figure& figure) {
  std::vector<Panel*> panels;
  for (Row& row : figure.rows) {
    for (Panel& panel : row.panels) panels.push_back(&panel);
  }
  return panels;
}

std::vector<std::string*> labels_in(Figure& figure) {
  const std::vector<Panel*> panels = panels_in(figure);
  std::vector<std::string*> labels;
  for (Panel* panel : panels)
    labels.insert(labels.end(), {&panel->x.label, &panel->y.label, &panel->right.label});
  for (LegendEntry& entry : figure.legend) labels.push_back(&entry.label);
  for (Panel* panel : panels) labels.push_back(&panel->title);
  for (Panel* panel : panels) {
    if (panel->y.has_line) continue;  // its ticks are numbers
    for (Tick& tick : panel->y.ticks) labels.push_back(&tick.label);
  }
  std::erase_if(labels, [](const std::string* label) { return label->empty(); });
  return labels;
}

/// If no such axis has a label, every visible one gets it.
void relabel_axes(Figure& figure, Axis Panel::* axis, const std::string& label) {
  const std::vector<Panel*> panels = panels_in(figure);
  std::string first;
  for (const Panel* panel : panels) {
    if (first.empty()) first = (panel->*axis).label;
  }
  for (Panel* panel : panels) {
    if ((panel->*axis).label == first) (panel->*axis).label = label;
  }
}

}  // namespace

std::vector<std::string> editable_labels(Figure figure) {
  std::set<std::string> seen;
  std::vector<std::string> labels;
  for (const std::string* label : labels_in(figure)) {
    if (seen.insert(*label).second) labels.push_back(*label);
  }
  return labels;
}

Figure reworded(Figure figure, const Wording& wording) {
  for (std::string* label : labels_in(figure)) {
    if (const auto found = wording.labels.find(*label); found != wording.labels.end()) *label = found->second;
  }
  if (wording.x_label) relabel_axes(figure, &Panel::x, *wording.x_label);
  if (wording.y_label) relabel_axes(figure, &Panel::y, *wording.y_label);
  figure.title = wording.title.value_or(figure.title);
  return figure;
}

Figure without_absolute_paths(Figure figure) {
  const ShortPaths paths;
  for (auto* remarks : {&figure.remarks, &figure.footnotes}) {
    for (Remark& remark : *remarks) remark.text = paths.in_message(remark.text);
  }
  figure.note = paths.in_message(figure.note);
  return figure;
}

}  // namespace warpglass::views
