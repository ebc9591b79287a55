#include "app/ui/experiments/sweep_figure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/csv.h"
#include "core/base/text.h"
#include "core/predict/sweep/fastest.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/figures/parts.h"

namespace warpglass::ui {
namespace {

using CounterUnit = report::CounterTerm::Unit;

constexpr size_t kMaxSeries = views::colour::kSeries.size();

report::CounterTerm sweep_term(const std::string& name) {
  static constexpr std::array<report::CounterTerm, 7> kOwn = {{
      {"model_cycles", "Model cycles", "The length of the model's schedule."},
      {sweep::kDurationError, "Duration's sampling error", {}, CounterUnit::nanoseconds},
      {"footprint_bytes", "Footprint", {}, CounterUnit::bytes},
      {"warps_per_sm", "Warps per SM", {}, CounterUnit::ratio},
      {"findings", "Findings"},
      {"coalescing.degree_pct", "Coalescing degree", {}, CounterUnit::percent},
      {"sampled_fraction", "Sampled fraction", {}, CounterUnit::ratio},
  }};
  const auto found = std::ranges::find(kOwn, name, &report::CounterTerm::name);
  return found != kOwn.end() ? *found : report::term_of(name);
}

bool adds_up(const std::string& counter) {
  return counter.ends_with(".sum") || counter == "model_cycles" || counter == "findings" ||
         counter == sweep::kDurationError;
}

std::optional<double> value_at(const sweep::Point& point, const SweepChoice& choice) {
  if (!point.is_completed()) return std::nullopt;
  const size_t launches = point.kernels.size();
  if (choice.launch || !adds_up(choice.counter)) {
    const size_t launch = choice.launch.value_or(0);
    if (launch >= launches || (!choice.launch && launches > 1)) return std::nullopt;
    return report::value_of(point.kernels[launch].counters, choice.counter);
  }
  double sum = 0;
  for (const sweep::KernelResult& kernel : point.kernels)
    sum += report::value_of(kernel.counters, choice.counter).value_or(0);
  return sum;
}

std::string step_text(std::vector<std::string> step) {
  if (std::ranges::count(step, step[0]) == std::ssize(step)) step.resize(1);
  return joined(step, "/");
}

/// The x position of each step of an axis, from 0 to 1.
struct Spacing {
  std::vector<double> positions;
  bool is_numeric = true;
  bool is_logarithmic = false;

  explicit Spacing(const sweep::Axis& axis) {
    for (const std::vector<std::string>& step : axis.steps) {
      const std::optional<double> number = parse_real(step[0]);
      is_numeric &= number && std::isfinite(*number);
      positions.push_back(number.value_or(0));
    }
    std::vector<double> sorted = positions;
    std::ranges::sort(sorted);
    is_numeric &= sorted.size() > 1 && std::ranges::adjacent_find(sorted) == sorted.end();
    if (!is_numeric) {
      for (size_t i = 0; i < positions.size(); ++i)
        positions[i] = (static_cast<double>(i) + 0.5) / static_cast<double>(positions.size());
      return;
    }
    const double median = (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
    is_logarithmic = sorted.front() > 0 && median - sorted.front() < 0.35 * (sorted.back() - sorted.front());
    const auto scaled = [&](double value) { return is_logarithmic ? std::log(value) : value; };
    const double minimum = scaled(sorted.front());
    for (double& position : positions)
      position = 0.04 + 0.92 * (scaled(position) - minimum) / (scaled(sorted.back()) - minimum);
  }
};

views::Axis horizontal_axis(const sweep::Axis& axis, const Spacing& spacing) {
  views::Axis across =
      views::named_axis(axis_name(axis) + (spacing.is_logarithmic ? " (logarithmic)" : ""), 0, 1);
  across.keeps_ticks = !spacing.is_numeric;
  for (size_t i = 0; i < axis.steps.size(); ++i)
    across.ticks.push_back({spacing.positions[i], views::shortened(step_text(axis.steps[i]), 32)});
  return across;
}

views::Axis vertical_axis(CounterUnit unit, double maximum) {
  if (maximum <= 0) maximum = 1;
  const double base = unit == CounterUnit::bytes ? 2 : 10;
  double step = std::pow(base, std::floor(std::log(maximum / 3) / std::log(base)));
  if (maximum / step > 15) step *= 5;
  if (maximum / step > 7) step *= 2;
  if (unit == CounterUnit::count || unit == CounterUnit::bytes) step = std::max(1.0, step);
  views::Axis axis = views::named_axis("", 0, 1.08 * maximum);
  for (int i = 0; i * step <= axis.to; ++i) {
    const double value = i * step;
    const bool is_small = value < 1000 && unit != CounterUnit::bytes;
    std::string label =
        unit == CounterUnit::bytes ? report::readable_bytes(value) : report::readable_count(value);
    if (is_small) label = fmt::format("{:g}{}", value, unit == CounterUnit::percent ? "%" : "");
    if (unit == CounterUnit::nanoseconds && value > 0) label = report::readable_duration(value);
    axis.ticks.push_back({value, label});
  }
  axis.has_grid = true;
  return axis;
}

struct Drawn {
  views::Point at;
  size_t series = 0;
  std::string text;
};

/// Draws a line plot if the axis is numeric, and a bar chart otherwise.
void draw_points(views::Panel& panel, std::vector<Drawn> drawn, const Spacing& spacing, size_t series) {
  constexpr double kDotShift = 0.005;  // so that equal series do not hide each other
  std::ranges::sort(drawn, {}, [](const Drawn& one) { return std::pair(one.series, one.at.x); });
  const double width = std::min(0.12, 0.7 / static_cast<double>(spacing.positions.size() * series));
  for (size_t i = 0; i < drawn.size(); ++i) {
    views::Point& at = drawn[i].at;
    const views::Colour colour = views::colour::kSeries[drawn[i].series];
    const double from_middle = static_cast<double>(drawn[i].series) - static_cast<double>(series - 1) / 2;
    if (spacing.is_numeric) {
      at.x += kDotShift * from_middle;
      panel.dots.push_back({at, colour});
      if (i > 0 && drawn[i - 1].series == drawn[i].series)
        panel.links.push_back({drawn[i - 1].at, at, colour});
    } else {
      at.x += width * from_middle;
      panel.boxes.push_back({{at.x - 0.46 * width, 0}, {at.x + 0.46 * width, at.y}, colour});
    }
  }
  panel.probe = [drawn = std::move(drawn),
                 reach = spacing.is_numeric ? kDotShift * kMaxSeries : 0](views::Point at) -> views::Probe {
    const double nearest =
        std::ranges::min(drawn, {}, [&](const Drawn& one) { return std::abs(one.at.x - at.x); }).at.x;
    std::vector<std::string> lines;
    for (const Drawn& one : drawn) {
      if (lines.size() < kMaxSeries && std::abs(one.at.x - nearest) <= reach) lines.push_back(one.text);
    }
    return {joined(lines, "\n")};
  };
}

std::vector<views::Remark> failure_remarks(const sweep::Results& results) {
  constexpr size_t kMaxFailures = 3;
  std::vector<views::Remark> remarks;
  size_t failures = 0;
  for (const sweep::Point& point : results.points) {
    if (point.is_completed() || ++failures > kMaxFailures) continue;
    remarks.push_back(
        {report::readable_name(point.status),
         views::shortened(sweep::settings_text(results.keys, point.values) + ": " + point.reason, 300),
         views::colour::kVermilion});
  }
  if (failures > kMaxFailures) {
    remarks.push_back({"", fmt::format("The CSV has the reasons for {} more.", failures - kMaxFailures),
                       views::colour::kVermilion});
  }
  const std::vector<std::string> warnings = sweep::warnings_of(results);
  for (size_t i = 0; i < std::min(warnings.size(), kMaxFailures); ++i)
    remarks.push_back({"Warning", views::shortened(warnings[i], 300), views::colour::kVermilion});
  return remarks;
}

std::string sweep_caption(const sweep::Results& results, const SweepChoice& choice,
                          const std::string& subject) {
  size_t sampled = 0;
  std::vector<std::string> kernels;
  for (const sweep::Point& point : results.points) {
    sampled += std::ranges::any_of(point.kernels, [](const sweep::KernelResult& kernel) {
      return report::value_of(kernel.counters, "sampled_fraction").value_or(1) < 1;
    });
    if (!kernels.empty()) continue;
    for (size_t i = 0; i < point.kernels.size(); ++i) {
      if (choice.launch.value_or(i) == i) kernels.push_back(point.kernels[i].name);
    }
  }
  std::string caption = subject + " · predicted";
  if (!kernels.empty()) caption = views::shortened(joined(kernels, " + "), 80) + " · " + caption;
  if (sampled > 0) caption += fmt::format(", {} sampled", report::counted(sampled, "point"));
  if (results.points.size() < results.total_points)
    caption += fmt::format(" · {} of {} points", results.points.size(), results.total_points);
  return caption;
}

/// Includes the series that are not drawn.
std::string plotted_csv(const sweep::Results& results, const SweepChoice& choice) {
  const auto row = [](std::vector<std::string> cells, const std::string& status, const std::string& value) {
    cells.insert(cells.end(), {status, value});
    return csv_row(std::move(cells));
  };
  std::string csv = row(results.keys, "status", choice.counter);
  for (const sweep::Point& point : results.points) {
    const std::optional<double> value = value_at(point, choice);
    csv += row(point.values, point.status, value ? fmt::format("{}", *value) : "");
  }
  return csv;
}

}  // namespace

std::string sweep_counter_label(const std::string& name) { return std::string(sweep_term(name).label); }

std::string axis_name(const sweep::Axis& axis) { return joined(axis.keys, "+"); }

views::Figure sweep_figure(const std::vector<sweep::Axis>& axes, const sweep::Results& results,
                           const SweepChoice& choice, const std::string& subject) {
  const sweep::Axis& across = axes[choice.axis];
  const report::CounterTerm term = sweep_term(choice.counter);
  views::Figure figure{
      .title = choice.counter.empty() ? "Sweep" : fmt::format("{} against {}", term.label, axis_name(across)),
      .caption = sweep_caption(results, choice, subject),
      .remarks = failure_remarks(results),
      .name = "sweep",
      .data = [csv = plotted_csv(results, choice)] { return csv; }};
  if (const std::string fastest = sweep::fastest_text(results); !fastest.empty())
    figure.remarks.insert(figure.remarks.begin(),
                          {"Time", views::shortened(fastest, 400), views::colour::kBlue});
  if (sweep::blocks_change_the_threads(results)) {
    figure.remarks.push_back({"Warning",
                              "The grid is fixed, so the total thread count changes with the block size. To "
                              "keep it constant, add a row that sets the key 'threads' to one value.",
                              views::colour::kPurple});
  }

  std::vector<sweep::Axis> others = axes;
  others.erase(others.begin() + static_cast<ptrdiff_t>(choice.axis));
  const size_t steps = across.steps.size();
  const size_t all_series = results.total_points / steps;
  const size_t series = std::min(all_series, kMaxSeries);
  for (size_t i = 0; i < series && !others.empty(); ++i) {
    figure.legend.push_back(
        {views::shortened(sweep::settings_text(sweep::keys_of(others), sweep::values_at(others, i)), 60),
         views::colour::kSeries[i]});
  }
  size_t stride = 1;  // the last axis varies fastest
  for (size_t axis = choice.axis + 1; axis < axes.size(); ++axis) stride *= axes[axis].steps.size();

  const Spacing spacing(across);
  std::vector<Drawn> drawn;
  double maximum = 0;
  for (const sweep::Point& point : results.points) {
    const size_t of_series = point.index / stride / steps * stride + point.index % stride;
    const std::optional<double> value = of_series < series ? value_at(point, choice) : std::nullopt;
    if (!value) continue;
    maximum = std::max(maximum, *value);
    drawn.push_back({{spacing.positions[point.index / stride % steps], *value},
                     of_series,
                     sweep::settings_text(results.keys, point.values) + ": " +
                         report::readable_value(term.unit, *value)});
  }
  if (drawn.empty()) {
    const bool has_point = std::ranges::count(results.points, "completed", &sweep::Point::status) > 0;
    const char* why = choice.launch ? "No point has this counter."
                                    : "This metric cannot be summed over launches. Choose one launch.";
    figure.rows = {{200, {views::absent_panel("", has_point ? why : "No point has completed.")}}};
    return figure;
  }
  views::Panel panel{.x = horizontal_axis(across, spacing), .y = vertical_axis(term.unit, maximum)};
  panel.y.label = term.label;
  if (term.unit == CounterUnit::bytes) panel.y.label += " (bytes)";
  draw_points(panel, std::move(drawn), spacing, series);
  figure.rows = {{260, {std::move(panel)}}};
  if (term.label != choice.counter) figure.note = choice.counter + ". ";
  figure.note += term.definition;
  if (series < all_series)
    figure.note += fmt::format(" The first {} of {} series are drawn; the CSV has all.", series, all_series);
  return figure;
}

}  // namespace warpglass::ui
