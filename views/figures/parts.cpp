#include "views/figures/parts.h"

#include <fmt/core.h>

#include "core/report/readable.h"
#include "views/absence.h"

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

Panel colour_scale(std::string label, double most) {
  constexpr int kSteps = 128;
  Panel scale{.fixed_width = 12, .right = count_axis(std::move(label), 0, most)};
  scale.y.to = kSteps;
  scale.map.columns = 1;
  for (int step = 1; step <= kSteps; ++step) scale.map.shares.push_back(1.0 * step / kSteps);
  return scale;
}

Panel absent_panel(std::string title, std::string why) {
  return {.title = std::move(title), .absence = std::move(why)};
}

std::string time_label(const report::Kernel& kernel) {
  return fmt::format("Time ({}s)", report::cycle_noun(kernel));
}

Figure absent_figure(std::string title, const Subject& subject, std::string_view part) {
  return {.title = std::move(title), .rows = {{200, {absent_panel("", why_absent(subject, part))}}}};
}

std::optional<size_t> cell_at(double coordinate, size_t count, double size) {
  const double cell = coordinate / size;
  if (cell >= 0 && cell < static_cast<double>(count)) return static_cast<size_t>(cell);
  return std::nullopt;
}

std::string shortened(const std::string& label, size_t most) {
  if (label.size() <= most) return label;
  const auto is_inside_letter = [&](size_t at) { return (label[at] & 0xc0) == 0x80; };
  size_t head = most / 2;
  size_t tail = label.size() - (most - head - 1);
  while (head > 0 && is_inside_letter(head)) --head;
  while (tail < label.size() && is_inside_letter(tail)) ++tail;
  return label.substr(0, head) + "…" + label.substr(tail);
}

std::string place_label(const report::Line& line) { return report::readable_place(line.file, line.line); }

}  // namespace warpglass::views
