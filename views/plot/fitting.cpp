#include "views/plot/fitting.h"

#include <QFontMetrics>
#include <algorithm>
#include <cmath>
#include <span>

#include "views/plot/axes.h"
#include "views/plot/qt_text.h"
#include "views/plot/text_layout.h"

namespace warpglass::views {
namespace {

/// A panel with a vertical axis, and the following panels that have none.
using PanelGroup = std::vector<const Panel*>;

bool is_blank(const Panel& panel) {
  return panel.title.empty() && panel.absence.empty() && !panel.diagram && panel.map.rows() == 0 &&
         panel.boxes.empty() && panel.x.style == Axis::Style::hidden && panel.y.style == Axis::Style::hidden;
}

std::vector<PanelGroup> groups_of(const Row& row) {
  std::vector<PanelGroup> groups;
  for (const Panel& panel : row.panels) {
    if (is_blank(panel)) continue;
    if (groups.empty() || panel.y.style != Axis::Style::hidden || !panel.absence.empty())
      groups.emplace_back();
    groups.back().push_back(&panel);
  }
  return groups;
}

bool is_map(const Panel& panel) { return panel.map.rows() > 0 || !panel.plane.empty(); }

int min_width_of(const PanelGroup& group) {
  if (!group[0]->plane.empty()) return 190;
  if (!group[0]->absence.empty() || !group[0]->dots.empty()) return 160;
  return 200 + 90 * static_cast<int>(std::ranges::count(group, 0, &Panel::fixed_width));
}

/// A row's groups, for wrapping. Maps that shared a colour scale at the end of the row each get that scale.
std::vector<PanelGroup> groups_to_wrap(const Row& row) {
  std::vector<PanelGroup> groups = groups_of(row);
  const Panel* scale = &row.panels.back();
  if (scale->fixed_width == 0 || groups.empty() || groups.back().size() < 2) return groups;
  groups.back().pop_back();
  for (PanelGroup& group : groups) {
    if (is_map(*group[0]) && group.back()->fixed_width == 0) group.push_back(scale);
  }
  return groups;
}

/// Wraps the groups of `rows`, which have the same shape, into rows of `across` groups.
void add_wrapped(std::vector<FittedRow>& fitted, std::span<const Row> rows, size_t across, int width) {
  std::vector<PanelGroup> groups;
  for (const Row& row : rows) std::ranges::move(groups_to_wrap(row), std::back_inserter(groups));
  for (size_t i = 0; i < (groups.size() + across - 1) / across * across; ++i) {
    if (i % across == 0) fitted.push_back({0, width / static_cast<int>(across)});
    FittedRow& row = fitted.back();
    if (i >= groups.size()) {
      row.panels.push_back(nullptr);
      continue;
    }
    row.panels.insert(row.panels.end(), groups[i].begin(), groups[i].end());
    if (groups[i][0]->absence.empty()) row.height = rows[0].height;
  }
}

void limit_height(FittedRow& row) {
  const Panel* first = row.panels.empty() ? nullptr : row.panels[0];
  if (!first || first->y.style == Axis::Style::hidden || !first->y.has_line) return;
  const bool is_squarish = is_map(*first) || !first->dots.empty();
  row.height = std::min(row.height, is_squarish ? row.plot_width * 3 / 5 + 60 : row.plot_width * 2 / 5 + 35);
}

double pixel_along(const Axis& axis, double value, int length) {
  return (value - axis.from) / (axis.to - axis.from) * length;
}

std::vector<FittedTick> shown_ticks(const Axis& axis) {
  std::vector<FittedTick> shown;
  if (axis.style == Axis::Style::hidden && !axis.has_grid) return shown;
  const Range range = range_of(axis);
  for (const Tick& tick : ticks_of(axis)) {
    if (tick.at >= range.from && tick.at <= range.to) shown.push_back({tick.at, qt_text(tick.label)});
  }
  std::ranges::sort(shown, {}, &FittedTick::at);
  return shown;
}

/// Ticks whose labels, each of `extent` pixels along the axis, do not touch.
std::vector<FittedTick> spaced_ticks(Axis axis, int length, const auto& extent) {
  const auto distance = [&](const FittedTick& one, const FittedTick& other) {
    return std::abs(pixel_along(axis, one.at, length) - pixel_along(axis, other.at, length));
  };
  const auto touch = [&](const FittedTick& one, const FittedTick& other) {
    return distance(one, other) < (extent(one) + extent(other)) / 2.0;
  };
  const bool chooses_ticks = axis.style == Axis::Style::counts || axis.name_of_cell;
  std::vector<FittedTick> ticks = shown_ticks(axis);
  while (std::ranges::adjacent_find(ticks, touch) != ticks.end()) {
    if (chooses_ticks && axis.max_ticks > 2) {
      axis.max_ticks = axis.max_ticks * 3 / 4;
      ticks = shown_ticks(axis);
      continue;
    }
    int widest = 0;  // so that those which stay are evenly spread
    for (const FittedTick& tick : ticks) widest = std::max(widest, extent(tick));
    std::vector<FittedTick> kept;
    for (const FittedTick& tick : ticks) {
      if (kept.empty() || distance(kept.back(), tick) >= widest) kept.push_back(tick);
    }
    return kept;
  }
  return ticks;
}

/// QCustomPlot centres a label's lines, so spaces push them against the axis.
QString flush_lines(QStringList lines, const QFont& font, bool is_left) {
  const int width = text_width(lines.join('\n'), font);
  const double space = QFontMetricsF(font).horizontalAdvance(QChar::Nbsp);
  for (QString& line : lines) {
    const QString padding(qRound((width - text_width(line, font)) / space), QChar::Nbsp);
    line = is_left ? padding + line : line + padding;
  }
  return lines.join('\n');
}

int label_height(const FittedTick& tick) {
  return QFontMetrics(figure_font(kTickPixels)).height() * static_cast<int>(tick.label.count('\n') + 1);
}

}  // namespace

std::vector<FittedRow> fitted_rows(const Figure& figure, int width, bool is_compact) {
  std::vector<FittedRow> fitted;
  for (std::span<const Row> rest = figure.rows; !rest.empty();) {
    const Row& row = rest.front();
    const std::vector<PanelGroup> groups = groups_of(row);
    int min_width = 1;
    for (const PanelGroup& group : groups) min_width = std::max(min_width, min_width_of(group));
    const size_t across = std::max(1, width / min_width);
    size_t alike = 1;
    if (groups.size() <= across) {
      const size_t plots = groups.size() + std::ranges::count_if(row.panels, is_blank);
      fitted.push_back({row.height, width / std::max(1, static_cast<int>(plots))});
      for (const Panel& panel : row.panels) fitted.back().panels.push_back(&panel);
    } else {
      while (alike < rest.size() && rest[alike].height == row.height &&
             rest[alike].panels.size() == row.panels.size()) {
        ++alike;
      }
      add_wrapped(fitted, rest.first(alike), across, width);
    }
    rest = rest.subspan(alike);
  }
  if (is_compact) std::ranges::for_each(fitted, limit_height);
  return fitted;
}

bool names_rows(const Axis& axis) {
  return axis.style == Axis::Style::named && !axis.has_line && !axis.name_of_cell;
}

std::vector<FittedTick> vertical_ticks(const Axis& axis, int length, int max_width, bool is_left) {
  const QFont font = figure_font(kTickPixels);
  std::vector<FittedTick> ticks =
      names_rows(axis) ? shown_ticks(axis) : spaced_ticks(axis, length, label_height);
  for (FittedTick& tick : ticks) {
    if (names_rows(axis)) tick.label = flush_lines(wrapped(tick.label, font, max_width, 3), font, is_left);
    if (axis.name_of_cell) tick.label = QFontMetrics(font).elidedText(tick.label, Qt::ElideMiddle, max_width);
  }
  return ticks;
}

int length_for_rows(const Axis& axis, const std::vector<FittedTick>& ticks) {
  double length = 0;
  for (size_t i = 1; i < ticks.size(); ++i) {
    const double pixels = (label_height(ticks[i - 1]) + label_height(ticks[i])) / 2.0 + 3;
    length = std::max(length, pixels * range_of(axis).size() / std::max(1.0, ticks[i].at - ticks[i - 1].at));
  }
  return static_cast<int>(std::ceil(length));
}

HorizontalTicks horizontal_ticks(const Axis& axis, int length, Range space) {
  constexpr int kGap = 6;
  const QFont font = figure_font(kTickPixels);
  const auto width_of = [&](const FittedTick& tick) { return text_width(tick.label, font); };
  std::vector<FittedTick> ticks =
      spaced_ticks(axis, length, [&](const FittedTick& tick) { return width_of(tick) + kGap; });
  std::erase_if(ticks, [&](const FittedTick& tick) {
    const double middle = pixel_along(axis, tick.at, length);
    return middle - width_of(tick) / 2.0 < space.from || middle + width_of(tick) / 2.0 > space.to;
  });
  if (axis.keeps_ticks && ticks.size() < axis.ticks.size())
    return {spaced_ticks(axis, length, label_height), true};
  return {std::move(ticks)};
}

}  // namespace warpglass::views
