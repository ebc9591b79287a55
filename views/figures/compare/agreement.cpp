#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/report/document/metrics.h"
#include "core/report/document/readable.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/program.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::Agreement;
using Unit = report::CounterTerm::Unit;

/// Linear for rates. For the rest a unit is a power of ten, or for bytes of two, and zero stands at one.
struct Scale {
  Unit unit = Unit::count;

  double position(double value) const {
    if (unit == Unit::percent) return std::max(0.0, value);
    return unit == Unit::bytes ? std::log2(std::max(1.0, value)) : std::log10(std::max(1.0, value));
  }

  Axis axis(double minimum, double maximum) const {
    if (unit == Unit::percent)
      return named_axis("", -4, std::max(100.0, maximum) + 4, {{0, "0%"}, {50, "50%"}, {100, "100%"}});
    const double from = std::floor(position(minimum));
    const double size = std::floor(position(maximum)) + 1 - from;
    Axis axis = named_axis("", from - 0.06 * size, from + 1.12 * size);
    const auto step = static_cast<int>(std::ceil(size / 3));
    for (int i = 0; i <= size; i += step) {
      axis.ticks.push_back(
          {from + i, report::short_value(unit, std::pow(unit == Unit::bytes ? 2 : 10, from + i))});
    }
    return axis;
  }
};

std::string axis_label(const std::string& side, const Agreement& agreement,
                       report::Reading report::ComparedCounter::* reading) {
  std::set<std::string> bases;
  for (const auto& [pair, compared] : agreement.launches)
    bases.emplace(report::name_of((compared.*reading).basis));
  const std::string marks = joined({bases.begin(), bases.end()});
  return marks == lower_case(side) ? side : fmt::format("{} ({})", side, marks);
}

Panel agreement_panel(const Subject& subject, const Agreement& agreement,
                      const std::set<size_t>& mismatched) {
  const report::CounterTerm term = report::term_of(agreement.name);
  const Scale scale{term.unit};
  Panel panel{.title = fmt::format("{} · differs by {}", term.label, agreement.readable_mean())};
  Range values{HUGE_VAL, 0};
  for (const auto& [pair, compared] : agreement.launches) {
    const Point at{scale.position(compared.right.value), scale.position(compared.left.value)};
    const bool is_doubtful =
        compared.left.is_unreliable || compared.right.is_unreliable || mismatched.contains(pair.left);
    panel.dots.push_back({at, is_doubtful ? colour::kVermilion : colour::kBlue});
    const auto extent = [&](const report::Reading& reading) {
      const double error = reading.error.value_or(0);
      values = {std::min(values.from, reading.value - error), std::max(values.to, reading.value + error)};
      return Range{scale.position(reading.value - error), scale.position(reading.value + error)};
    };
    const Range across = extent(compared.right);
    const Range up = extent(compared.left);
    if (across.size() > 0) panel.links.push_back({{across.from, at.y}, {across.to, at.y}, colour::kInk});
    if (up.size() > 0) panel.links.push_back({{at.x, up.from}, {at.x, up.to}, colour::kInk});
  }
  panel.x = panel.y = scale.axis(values.from, values.to);
  panel.x.has_grid = panel.y.has_grid = true;
  const auto names = names_of(subject);
  panel.y.label = axis_label(names[0], agreement, &report::ComparedCounter::left);
  panel.x.label = axis_label(names[1], agreement, &report::ComparedCounter::right);
  panel.links.push_back({{panel.x.from, panel.x.from}, {panel.x.to, panel.x.to}});

  panel.probe = [agreement, names, dots = panel.dots, reach = 0.05 * (panel.x.to - panel.x.from),
                 &left = subject.report](Point at) -> Probe {
    const auto distance = [&](const Dot& dot) { return std::hypot(dot.at.x - at.x, dot.at.y - at.y); };
    const auto nearest = std::ranges::min_element(dots, {}, distance);
    if (distance(*nearest) > reach) return {};
    const auto& [pair, compared] = agreement.launches[nearest - dots.begin()];
    const Unit unit = compared.term().unit;
    return {fmt::format("Launch {}: {}\n{}: {}\n{}: {}", launch_number(left, pair.left),
                        left.kernels[pair.left].name, names[0], report::readable_reading(unit, compared.left),
                        names[1], report::readable_reading(unit, compared.right)),
            {.kernel = pair.left}};
  };
  return panel;
}

}  // namespace

Figure agreement_figure(const Subject& subject) {
  constexpr size_t kColumns = 3;
  constexpr size_t kMaxPanels = 6;
  const report::Report& left = subject.report;
  const report::Report& right = *subject.against;
  const std::vector<report::LaunchPair> pairs = report::pair_launches(left, right);
  const auto names = names_of(subject);
  Figure figure{
      .title = fmt::format("{} against {}: {}", names[0], lower_case(names[1]),
                           report::counted(pairs.size(), "launch")),
      .caption = fmt::format("{}: {} · {}\n{}: {} · {}", names[0], report::device_label(left.device),
                             left.origin, names[1], report::device_label(right.device), right.origin),
      .grows = false};
  std::set<size_t> mismatched;
  std::set<std::string> keys;
  for (const report::LaunchPair pair : pairs) {
    for (const report::Mismatch& mismatch : report::mismatches_of(left, right, pair)) {
      mismatched.insert(pair.left);
      keys.insert(mismatch.key);
    }
  }
  if (!mismatched.empty()) {
    figure.remarks = {
        {"Mismatch",
         fmt::format("{} of the pairs differ in: {}.", mismatched.size(), joined({keys.begin(), keys.end()})),
         colour::kVermilion}};
  }
  const std::vector<Agreement> agreements = report::agreements_of(left, right, pairs);
  if (agreements.empty()) {
    figure.rows = {{200,
                    {absent_panel("", pairs.empty() ? report::why_unpaired(left, right)
                                                    : "The two have none of the main counters in common.")}}};
    return figure;
  }
  for (size_t i = 0; i < std::min(agreements.size(), kMaxPanels); ++i) {
    if (i % kColumns == 0) figure.rows.push_back({250});
    figure.rows.back().panels.push_back(agreement_panel(subject, agreements[i], mismatched));
  }
  figure.rows.back().panels.resize(kColumns);  // blanks keep the last panels as wide as the others
  figure.legend = {{"A launch", colour::kBlue},
                   {"A mismatched pair, or an unreliable rate", colour::kVermilion},
                   {"Agreement", colour::kNeutral, true}};
  figure.note =
      "Each title has the mean absolute difference, in points for a rate and otherwise as a share of the "
      "larger value. Counts and bytes are on logarithmic axes, with zero drawn at one.";
  return figure;
}

}  // namespace warpglass::views
