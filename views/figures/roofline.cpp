#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/run_time.h"
#include "views/figures/catalogue.h"
#include "views/figures/parts.h"
#include "views/figures/roofline_data.h"

namespace warpglass::views {
namespace roofline {
namespace {

constexpr std::array<Colour, 3> kLevelColours = {colour::kBlue, colour::kGreen, colour::kOrange};
constexpr std::array<Colour, 3> kRoofColours = {colour::kInk, colour::kPurple, colour::kVermilion};
constexpr std::array<Marker, 2> kRunMarkers = {Marker::disc, Marker::ring};
constexpr double kCeilingPixels = 1.8;

std::string rate_text(double per_ns, const char* noun) {
  const bool is_tera = per_ns >= 1000;
  return fmt::format("{} {}{}/s", report::readable_count(is_tera ? per_ns / 1000 : per_ns),
                     is_tera ? 'T' : 'G', noun);
}

double top_roof(const RooflineData& data) {
  return std::ranges::max(data.roofs, {}, &Ceiling::per_ns).per_ns;
}

/// Its coordinates are powers of ten, and it holds all of `powers`.
Axis log_axis(std::string label, const std::vector<double>& powers, double below, double above) {
  const auto [least, most] = std::ranges::minmax(powers);
  Axis axis = named_axis(std::move(label), std::floor(least - below), most + above);
  for (int power = static_cast<int>(axis.from); power <= axis.to; ++power)
    axis.ticks.push_back({static_cast<double>(power), report::readable_count(std::pow(10.0, power))});
  axis.has_grid = true;
  return axis;
}

struct Plotted {
  Dot dot;
  std::string text;
};

std::vector<Plotted> points_of(const RooflineData& data) {
  std::vector<Plotted> points;
  for (size_t side = 0; side < data.runs.size(); ++side) {
    const RooflineRun& run = data.runs[side];
    for (size_t level = 0; level < data.slopes.size(); ++level) {
      const std::optional<double> intensity = run.intensity(level);
      if (!intensity) continue;
      const double ceiling = std::min(top_roof(data), *intensity * data.slopes[level].per_ns);
      points.push_back({{{std::log10(*intensity), std::log10(run.flops_per_ns())},
                         kLevelColours[level],
                         kRunMarkers[side]},
                        fmt::format("{} at {}\n{} FLOP per byte\n{}, which is {} of the ceiling above it",
                                    run.name, kRooflineLevels[level], report::readable_count(*intensity),
                                    rate_text(run.flops_per_ns(), "FLOP"),
                                    report::rounded_percent(100 * run.flops_per_ns() / ceiling))});
    }
  }
  return points;
}

/// The axes hold every point, and every corner where a slope meets a roof.
void fit_axes(Panel& panel, const RooflineData& data, const std::vector<Plotted>& points) {
  std::vector<double> across;
  std::vector<double> up;
  for (const Plotted& point : points) {
    across.push_back(point.dot.at.x);
    up.push_back(point.dot.at.y);
  }
  for (const Ceiling& roof : data.roofs) {
    up.push_back(std::log10(roof.per_ns));
    for (const Ceiling& slope : data.slopes) across.push_back(std::log10(roof.per_ns / slope.per_ns));
  }
  panel.x = log_axis("Arithmetic intensity (FLOP per byte)", across, 0.3, 0.6);
  panel.y = log_axis("GFLOP/s", up, 0.6, 0.25);
}

void draw_ceilings(Panel& panel, const RooflineData& data) {
  const double top = std::log10(top_roof(data));
  for (size_t level = 0; level < data.slopes.size(); ++level) {
    const double offset = std::log10(data.slopes[level].per_ns);
    const double start = std::max(panel.x.from, panel.y.from - offset);
    panel.links.push_back(
        {{start, start + offset}, {top - offset, top}, kLevelColours[level], kCeilingPixels});
  }
  const double steepest = std::ranges::max(data.slopes, {}, &Ceiling::per_ns).per_ns;
  for (size_t kind = 0; kind < data.roofs.size(); ++kind) {
    const double height = std::log10(data.roofs[kind].per_ns);
    panel.links.push_back(
        {{height - std::log10(steepest), height}, {panel.x.to, height}, kRoofColours[kind], kCeilingPixels});
  }
}

Row chart_row(const RooflineData& data) {
  const std::vector<Plotted> points = points_of(data);
  Panel panel;
  fit_axes(panel, data, points);
  draw_ceilings(panel, data);
  // A streaming kernel's points coincide. DRAM's goes on top, since its ceiling is the lowest.
  for (const Plotted& point : std::views::reverse(points)) panel.dots.push_back(point.dot);
  panel.probe = [points,
                 size = Point{panel.x.to - panel.x.from, panel.y.to - panel.y.from}](Point at) -> Probe {
    constexpr double kReach = 0.03;
    std::string text;
    for (const Plotted& point : points) {
      if (std::hypot((point.dot.at.x - at.x) / size.x, (point.dot.at.y - at.y) / size.y) < kReach)
        text += (text.empty() ? "" : "\n\n") + point.text;
    }
    return {text};
  };
  return {330, {std::move(panel)}};
}

std::vector<LegendEntry> chart_legend(const RooflineData& data) {
  std::vector<LegendEntry> legend;
  for (size_t side = 0; side < data.runs.size(); ++side) {
    const RooflineRun& run = data.runs[side];
    if (run.flops > 0)
      legend.push_back({fmt::format("{}, {}", run.name, rate_text(run.flops_per_ns(), "FLOP")),
                        colour::kFaintInk, false, kRunMarkers[side]});
  }
  const auto add = [&](const std::vector<Ceiling>& ceilings, const char* noun,
                       const std::array<Colour, 3>& colours) {
    for (size_t i = 0; i < ceilings.size(); ++i)
      legend.push_back(
          {fmt::format("{}, {}", ceilings[i].name, rate_text(ceilings[i].per_ns, noun)), colours[i], true});
  };
  add(data.slopes, "B", kLevelColours);
  add(data.roofs, "FLOP", kRoofColours);
  return legend;
}

/// A bar for each resource and run, on a track that stands for its peak.
std::optional<Row> utilisation_row(const RooflineData& data) {
  constexpr double kEnd = 1.25;  // the labels follow the tracks
  const bool has_two = data.runs.size() > 1;
  const double thickness = 0.76 / static_cast<double>(data.runs.size());
  Panel panel{.title = "Utilisation, as a share of peak", .x = {.to = kEnd}};
  std::vector<Tick> names;
  for (const report::Resource& resource : report::kResources) {
    const auto top = static_cast<double>(names.size());
    const size_t drawn = panel.labels.size();
    for (size_t side = 0; side < data.runs.size(); ++side) {
      const std::optional<double> pct = report::value_of(data.runs[side].counters, resource.counter);
      if (!pct) continue;
      const double from = top + 0.12 + thickness * static_cast<double>(side);
      const double to = from + 0.92 * thickness;
      panel.boxes.push_back({{0, from}, {1, to}, colour::kPanel});
      if (*pct > 0)
        panel.boxes.push_back(
            {{0, from}, {std::min(1.0, *pct / 100), to}, side == 0 ? colour::kSky : colour::kNeutral});
      panel.labels.push_back({{1.09, (from + to) / 2}, report::rounded_percent(*pct), colour::kInk, true});
      if (has_two) panel.labels.push_back({{1.11, (from + to) / 2}, data.runs[side].name, colour::kFaintInk});
    }
    if (panel.labels.size() > drawn) names.push_back({top + 0.5, resource.name});
  }
  if (names.empty()) return std::nullopt;
  const int height = static_cast<int>(names.size()) * (has_two ? 34 : 22) + 36;
  panel.y = rows_axis(names.size());
  panel.y.ticks = std::move(names);
  return Row{height, {std::move(panel)}};
}

/// Empty for one run, which takes the usual caption.
std::string runs_caption(const RooflineData& data) {
  constexpr size_t kMaxBytes = 300;
  if (data.runs.size() < 2) return {};
  const auto line = [](const RooflineRun& run) {
    return run.name + ": " + shortened(run.caption, kMaxBytes);
  };
  return line(data.runs[0]) + '\n' + line(data.runs[1]);
}

std::string why_no_duration(const Subject& subject) {
  if (subject.kernel().status != report::Status::completed)
    return "This launch did not complete, so it has no run time to plot.";
  return fmt::format("This {} report holds no run time. Predict the kernel again, or measure it.",
                     subject.report.origin);
}

const char* why_no_points(const Subject& subject) {
  if (subject.kernel().timing)
    return "This kernel does no floating-point arithmetic, so it has no place on a FLOP/s roofline. Its "
           "ceilings are the peaks of the units that it uses.";
  return "This report does not count floating-point operations. Put a prediction of the same launch beside "
         "it to place it on the roofline.";
}

Figure describe(const Subject& given, const Choices& /*choices*/) {
  const Subject subject{given.report, given.selection, given.against,
                        given.baseline};  // a time range has no FLOPs
  const RooflineData data = roofline_data(subject);
  Figure figure{.title = "Roofline", .caption = runs_caption(data), .grows = !data.roofs.empty()};
  if (data.runs.empty()) {
    figure.rows = {{200, {absent_panel("", why_no_duration(subject))}}};
    return figure;
  }
  for (const RooflineRun& run : data.runs)
    figure.remarks.push_back({data.runs.size() > 1 ? run.name : "Time", run.headline, colour::kSky});
  if (data.roofs.empty()) {
    figure.remarks.push_back({"No points", why_no_points(subject)});
  } else {
    figure.legend = chart_legend(data);
    figure.rows = {chart_row(data)};
    figure.note = data.caveat +
                  "A launch has a point for each level that it uses, in that level's colour, and equal "
                  "points hide each other. A point near its own slope is bound by that level, and points "
                  "near a roof by arithmetic. Reuse moves a point to the right. L1 includes shared memory.";
  }
  if (std::optional<Row> bars = utilisation_row(data)) figure.rows.push_back(std::move(*bars));
  if (figure.rows.empty())
    figure.rows = {{120, {absent_panel("", "This report holds no throughput counters.")}}};
  return figure;
}

}  // namespace
}  // namespace roofline

FigureKind roofline_figure() {
  return {.name = "roofline", .label = "Roofline", .describe = roofline::describe};
}

}  // namespace warpglass::views
