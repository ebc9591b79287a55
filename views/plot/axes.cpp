#include "views/plot/axes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/report/document/readable.h"

namespace warpglass::views {
namespace {

double tick_step(double size, int max_ticks) {
  double step = 1;
  for (int i = 0; size / step > max_ticks + 0.5; ++i) step *= i % 3 == 1 ? 2.5 : 2;  // 1, 2, 5, 10
  return step;
}

/// In thousandths of the axis's unit at the finest.
std::vector<Tick> decimal_ticks(const Axis& axis) {
  const double thousandth = axis.unit / 1000;
  const Range range = range_of(axis);
  const double step = tick_step(range.size() / thousandth, axis.max_ticks);
  const int decimals = std::max(0, 3 - static_cast<int>(std::log10(step + 0.5)));
  const double first = std::ceil(std::max(0.0, range.from) / thousandth / step);
  std::vector<Tick> ticks;
  for (int i = 0; i <= axis.max_ticks + 1 && (first + i) * step * thousandth <= range.to; ++i) {
    const double value = (first + i) * step / 1000;
    ticks.push_back({value * axis.unit, decimals > 0 ? fmt::format("{:.{}f}", value, decimals)
                                                     : report::with_commas(static_cast<uint64_t>(value))});
  }
  return ticks;
}

std::vector<Tick> count_ticks(const Axis& axis) {
  if (axis.unit != 1) return decimal_ticks(axis);
  const Range range = range_of(axis);
  const double step = tick_step(range.size(), axis.max_ticks);
  const bool keeps_digits = step < 10'000 || axis.zoom;  // rounding would make a zoomed axis's ticks equal
  const double first = std::ceil(std::max(0.0, range.from) / step) * step;
  std::vector<Tick> ticks;
  for (int i = 0; first + i * step <= range.to; ++i) {
    const double value = first + i * step;
    ticks.push_back(
        {value + (axis.numbers_cells ? 0.5 : 0),
         keeps_digits ? report::with_commas(static_cast<uint64_t>(value)) : report::readable_count(value)});
  }
  return ticks;
}

std::vector<Tick> cell_ticks(const Axis& axis) {
  const Range range = range_of(axis);
  const auto step = static_cast<size_t>(std::ceil(range.size() / axis.max_ticks));
  std::vector<Tick> ticks;
  for (size_t cell = static_cast<size_t>(range.from) / step * step;; cell += step) {
    const double middle = static_cast<double>(cell) + 0.5;
    if (middle > range.to) return ticks;
    if (middle >= range.from) ticks.push_back({middle, axis.name_of_cell(cell)});
  }
}

void move_axis(Axis& axis, double from, double size) {
  const Range& whole = axis.zoom->whole;
  const bool is_reversed = axis.from > axis.to;
  axis.from = std::max(whole.from, std::min(from, whole.to - size));
  axis.to = std::min(whole.to, axis.from + size);
  if (is_reversed) std::swap(axis.from, axis.to);
}

const Panel* find_panel(const Figure& figure, const auto& matches) {
  for (const Row& row : figure.rows) {
    const auto found = std::ranges::find_if(row.panels, matches);
    if (found != row.panels.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

Range range_of(const Axis& axis) { return {std::min(axis.from, axis.to), std::max(axis.from, axis.to)}; }

std::vector<Tick> ticks_of(const Axis& axis) {
  if (axis.style == Axis::Style::counts) return count_ticks(axis);
  return axis.name_of_cell ? cell_ticks(axis) : axis.ticks;
}

void zoom_axis(Axis& axis, double fixed_point, double magnification) {
  if (!axis.zoom) return;
  const Range range = range_of(axis);
  const double size =
      std::min(std::max(range.size() / magnification, axis.zoom->minimum), axis.zoom->whole.size());
  move_axis(axis, fixed_point - (fixed_point - range.from) * size / range.size(), size);
}

void zoom_plane(Panel& panel, Point fixed_point, double magnification) {
  const double side = std::max(range_of(panel.x).size(), range_of(panel.y).size()) / magnification;
  for (const auto& [axis, fixed] : {std::pair(&panel.x, fixed_point.x), std::pair(&panel.y, fixed_point.y)})
    zoom_axis(*axis, fixed, range_of(*axis).size() / side);
}

void pan_axis(Axis& axis, double distance) {
  if (axis.zoom) move_axis(axis, range_of(axis).from + distance, range_of(axis).size());
}

void show_whole_axis(Axis& axis) {
  if (axis.zoom) move_axis(axis, axis.zoom->whole.from, axis.zoom->whole.size());
}

bool can_zoom(const Figure& figure) {
  return find_panel(figure, [](const Panel& panel) { return panel.x.zoom.has_value(); }) != nullptr;
}

bool is_zoomed(const Figure& figure) {
  const auto shows_part = [](const Axis& axis) {
    return axis.zoom && range_of(axis).size() < axis.zoom->whole.size();
  };
  return find_panel(figure, [&](const Panel& panel) { return shows_part(panel.x) || shows_part(panel.y); }) !=
         nullptr;
}

void copy_x_zoom(const Figure& source, Figure& target) {
  const Panel* zoomed = find_panel(source, [](const Panel& panel) { return panel.x.zoom.has_value(); });
  if (!zoomed || !zoomed->plane.empty()) return;
  const Range range = range_of(zoomed->x);
  for (Row& row : target.rows) {
    for (Panel& panel : row.panels) {
      if (panel.x.zoom) move_axis(panel.x, range.from, range.size());
    }
  }
}

}  // namespace warpglass::views
