#include "views/figures/activity/tracks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/report/activity_tracks.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::track_of;

constexpr int kTrackHeight = 70;

/// A percentage in each column; NaN where there is none.
struct Curve {
  std::string name;
  Colour colour = colour::kInk;
  std::vector<double> pct;
};

struct StallGroup {
  const char* name;
  Colour colour;
  std::array<const char*, 2> reasons;
};

namespace stall = report::stall;
constexpr std::array<StallGroup, 5> kStallGroups = {
    {{"Issuing or ready", colour::kGreen, {stall::kSelected, stall::kNotSelected}},
     {"Arithmetic", colour::kNeutral, {stall::kWait, stall::kMathPipeThrottle}},
     {"Shared memory", colour::kPurple, {stall::kShortScoreboard, stall::kMioThrottle}},
     {"Global memory", colour::kVermilion, {stall::kLongScoreboard, stall::kLgThrottle}},
     {"Barrier or sleep", colour::kFaintInk, {stall::kBarrier, stall::kSleeping}}}};

Picture draw_curves(const std::vector<Curve>& curves, double width, const Viewport& view) {
  Picture picture;
  for (const Curve& curve : curves) {
    double before = NAN;
    for (size_t column = 0; column < curve.pct.size(); ++column) {
      const double left = (static_cast<double>(column) * width - view.x.from) / view.x_per_pixel();
      const double y = 1 + (1 - std::clamp(curve.pct[column], 0.0, 100.0) / 100) * (view.height - 2);
      if (!std::isnan(y)) {
        picture.boxes.push_back({{left, y - 1}, {left + width / view.x_per_pixel(), y + 1}, curve.colour});
        if (!std::isnan(before))
          picture.boxes.push_back(
              {{left, std::min(y, before) - 1}, {left + 1, std::max(y, before) + 1}, curve.colour});
      }
      before = y;
    }
  }
  return picture;
}

/// Says when the pointer's column is, and then what `describe` does. A click selects the column.
Probe probe_column(const report::Kernel& kernel, double x, const auto& describe) {
  const uint64_t width = kernel.activity->column_width;
  const auto column = cell_at(x, report::columns_of(*kernel.activity), static_cast<double>(width));
  if (!column) return {};
  const Cycles time{*column * width, (*column + 1) * width};
  return {report::TimeScale(kernel).range(time.from, time.to - 1) + describe(*column), {.time = time}};
}

Panel percent_panel(std::string title, const Axis& time) {
  Panel panel{.title = std::move(title), .x = time, .y = named_axis("", 0, 100, {{0, "0%"}, {100, "100%"}})};
  panel.y.has_grid = true;
  return panel;
}

void add_curves(Figure& figure, const report::Kernel& kernel, Panel panel, std::vector<Curve> curves) {
  std::erase_if(curves, [](const Curve& curve) { return curve.pct.empty(); });
  if (curves.empty()) return;
  for (const Curve& curve : curves) {
    if (std::ranges::count(figure.legend, curve.name, &LegendEntry::label) == 0)
      figure.legend.push_back({curve.name, curve.colour, true});
  }
  const auto describe = [curves](size_t column) {
    std::string text;
    for (const Curve& curve : curves) {
      text += fmt::format(
          "\n{}: {}", curve.name,
          std::isnan(curve.pct[column]) ? "no access" : report::readable_percent(curve.pct[column]));
    }
    return text;
  };
  const auto width = static_cast<double>(kernel.activity->column_width);
  panel.binned = {[curves, width](const Viewport& view) { return draw_curves(curves, width, view); },
                  [&kernel, describe](const Viewport& /*view*/, Point at) {
                    return probe_column(kernel, at.x, describe);
                  }};
  figure.rows.push_back({kTrackHeight, {std::move(panel)}});
}

std::vector<double> hit_rates(const report::Activity& activity, const char* hits_name,
                              const char* sectors_name) {
  const std::span<const double> hits = track_of(activity, hits_name);
  const std::span<const double> sectors = track_of(activity, sectors_name);
  std::vector<double> pct(std::min(hits.size(), sectors.size()));
  for (size_t column = 0; column < pct.size(); ++column)
    pct[column] = sectors[column] > 0 ? 100 * hits[column] / sectors[column] : NAN;
  return pct;
}

double stall_pct(const report::Activity& activity, const std::string& reason, size_t column) {
  double all = 0;
  for (const auto& [name, cycles] : activity.stalls) all += cycles[column];
  const auto found = activity.stalls.find(reason);
  return all > 0 && found != activity.stalls.end() ? 100 * found->second[column] / all : 0;
}

std::string stalls_in_column(const report::Activity& activity, size_t column) {
  constexpr double kMinPct = 0.5;
  std::string text;
  for (const StallGroup& group : kStallGroups | std::views::reverse) {
    for (const char* reason : group.reasons) {
      if (const double pct = stall_pct(activity, reason, column); pct >= kMinPct)
        text += fmt::format("\n{}: {} ({})", group.name, report::rounded_percent(pct), reason);
    }
  }
  return text;
}

void add_stalls(Figure& figure, const report::Kernel& kernel, const Axis& time) {
  constexpr double kMinPct = 1;  // a thinner box would still take a pixel
  const report::Activity& activity = *kernel.activity;
  if (activity.stalls.empty()) return;
  Panel panel = percent_panel("Stalls, as a share of warp cycles", time);
  const auto width = static_cast<double>(activity.column_width);
  std::vector<double> tops(report::columns_of(activity));
  for (const StallGroup& group : kStallGroups) {
    const size_t boxes_before = panel.boxes.size();
    for (size_t column = 0; column < tops.size(); ++column) {
      const double pct =
          stall_pct(activity, group.reasons[0], column) + stall_pct(activity, group.reasons[1], column);
      if (pct < kMinPct) continue;
      const double left = static_cast<double>(column) * width;
      panel.boxes.push_back({{left, tops[column]}, {left + width, tops[column] + pct}, group.colour});
      tops[column] += pct;
    }
    if (panel.boxes.size() > boxes_before) figure.legend.push_back({group.name, group.colour});
  }
  panel.probe = [&kernel](Point at) {
    return probe_column(kernel, at.x,
                        [&](size_t column) { return stalls_in_column(*kernel.activity, column); });
  };
  figure.rows.push_back({kTrackHeight, {std::move(panel)}});
}

}  // namespace

void add_activity_tracks(Figure& figure, const report::Kernel& kernel, const Axis& time) {
  using namespace report::counter;
  const report::Activity& activity = *kernel.activity;
  const auto copy_of = [&](const char* counter) {
    const std::span<const double> track = track_of(activity, counter);
    return std::vector(track.begin(), track.end());
  };
  add_curves(
      figure, kernel, percent_panel("Throughput, as a share of the peak", time),
      {{"DRAM", colour::kInk, copy_of(kDramThroughput)}, {"L2", colour::kBlue, copy_of(kL2Throughput)}});
  add_curves(figure, kernel,
             percent_panel(
                 kernel.measurement ? "Hit rates, modelled from the measured addresses" : "Hit rates", time),
             {{"L2", colour::kBlue, hit_rates(activity, kL2SectorHits, kL2Sectors)},
              {"L1", colour::kOrange, hit_rates(activity, kL1SectorHits, kL1Sectors)}});
  add_stalls(figure, kernel, time);
}

}  // namespace warpglass::views
