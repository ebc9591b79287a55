#include "views/figures/parts.h"

#include <fmt/core.h>

#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/selection/absence.h"
#include "views/selection/relations.h"

namespace warpglass::views {

Axis count_axis(std::string label, double from, double to) {
  return {.style = Axis::Style::counts, .label = std::move(label), .from = from, .to = to};
}

Axis named_axis(std::string label, double from, double to, std::vector<Tick> ticks) {
  return {Axis::Style::named, std::move(label), from, to, std::move(ticks)};
}

Axis rows_axis(size_t rows) {
  return {.style = Axis::Style::named, .from = static_cast<double>(rows), .to = 0, .has_line = false};
}

Panel colour_scale(std::string label, double maximum) {
  constexpr int kSteps = 128;
  Panel scale{.fixed_width = 12, .right = count_axis(std::move(label), 0, maximum)};
  scale.y.to = kSteps;
  scale.map.columns = 1;
  for (int step = 1; step <= kSteps; ++step) scale.map.shares.push_back(1.0 * step / kSteps);
  return scale;
}

Panel absent_panel(std::string title, std::string why) {
  return {.title = std::move(title), .absence = std::move(why)};
}

Axis time_axis(const report::Kernel& kernel, double cycles) {
  const report::TimeScale scale(kernel);
  Axis axis = count_axis(fmt::format("Time ({})", scale.unit()), 0, cycles);
  axis.unit = scale.cycles_per_unit();
  return axis;
}

Figure absent_figure(std::string title, const Subject& subject, std::string_view part) {
  return {.title = std::move(title), .rows = {{200, {absent_panel("", why_absent(subject, part))}}}};
}

std::optional<size_t> cell_at(double coordinate, size_t count, double size) {
  const double cell = coordinate / size;
  if (cell >= 0 && cell < static_cast<double>(count)) return static_cast<size_t>(cell);
  return std::nullopt;
}

void highlight_row(Panel& panel, size_t row, bool is_chosen, bool is_related) {
  const auto top = static_cast<double>(row);
  if (is_chosen || is_related) panel.highlights.push_back({.y = Range{top, top + 1}, .is_chosen = is_chosen});
}

size_t stepped(std::optional<size_t> present, size_t count, int direction, size_t first) {
  if (!present) return first;
  return direction > 0 ? std::min(*present + 1, count - 1) : std::max<size_t>(*present, 1) - 1;
}

std::string selection_sentence(const Subject& subject) {
  constexpr size_t kMaxNamed = 3;
  const Relation relation = relation_of(subject.kernel(), subject.selection).value_or(Relation{});
  std::string users;
  for (const std::vector<Related>* all : {&relation.lines, &relation.buffers}) {
    for (size_t i = 0; i < std::min(all->size(), kMaxNamed); ++i) {
      users += users.empty() ? ", mostly from " : (i == 0 ? "; in " : ", ");
      users += shortened(share_text((*all)[i], relation.total), 60);
    }
  }
  return fmt::format("Outlined: {}{}. ", shortened(relation.subject, 60), users);
}

std::string shortened(const std::string& label, size_t maximum) {
  if (label.size() <= maximum) return label;
  const auto is_inside_letter = [&](size_t at) { return (label[at] & 0xc0) == 0x80; };
  size_t head = maximum / 2;
  size_t tail = label.size() - (maximum - head - 1);
  while (head > 0 && is_inside_letter(head)) --head;
  while (tail < label.size() && is_inside_letter(tail)) ++tail;
  return label.substr(0, head) + "…" + label.substr(tail);
}

}  // namespace warpglass::views
