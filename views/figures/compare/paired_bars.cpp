#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "views/figures/compare/sides.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::ComparedCounter;

constexpr double kBarsEnd = 2.1;  // bars reach 1; their values and the difference take the rest

/// Counters with labels if there are any; two profiles also share hundreds without.
std::vector<ComparedCounter> drawn_counters(const std::vector<ComparedCounter>& all) {
  constexpr size_t kMaxPairs = 28;
  const auto has_label = [](const ComparedCounter& one) { return one.term().label != one.name; };
  std::vector<ComparedCounter> drawn;
  for (const ComparedCounter& one : all) {
    if (!one.is_idle() || one.term().unit == report::CounterTerm::Unit::percent) drawn.push_back(one);
  }
  if (drawn.size() > kMaxPairs && std::ranges::any_of(drawn, has_label))
    std::erase_if(drawn, std::not_fn(has_label));
  std::ranges::stable_partition(drawn, [](const ComparedCounter& one) { return one.difference() != 0; });
  std::ranges::stable_partition(drawn, &ComparedCounter::differs);
  drawn.resize(std::min(drawn.size(), kMaxPairs));
  return drawn;
}

std::vector<ComparedCounter> named_counters(const std::vector<ComparedCounter>& all,
                                            const std::string& names) {
  std::vector<ComparedCounter> named;
  for (const std::string& name : split(names, '\n')) {
    const auto found = std::ranges::find(all, name, &ComparedCounter::name);
    if (found != all.end() && std::ranges::count(named, name, &ComparedCounter::name) == 0)
      named.push_back(*found);
  }
  return named;
}

void add_pair(Panel& panel, const ComparedCounter& compared, const Change& change, double top) {
  constexpr double kThickness = 0.37;
  const report::CounterTerm term = compared.term();
  const auto reach = [](const report::Reading& reading) { return reading.value + reading.error.value_or(0); };
  const double full = std::max({reach(compared.left), reach(compared.right),
                                term.unit == report::CounterTerm::Unit::percent ? 100.0 : 1e-9});
  const auto x = [&](double value) { return std::clamp(value / full, 0.0, 1.0); };
  for (size_t side = 0; side < 2; ++side) {
    const report::Reading& reading = side == 0 ? compared.left : compared.right;
    const double from = top + 0.5 - (side == 0 ? kThickness : 0);
    const double middle = from + kThickness / 2;
    const Colour fill = blend(kSideColours[side], colour::kPaper, reading.is_unreliable ? 0.6 : 0);
    if (reading.value > 0) panel.boxes.push_back({{0, from}, {x(reading.value), from + kThickness}, fill});
    if (reading.error > 0.0) {
      const Range bar{x(reading.value - *reading.error), x(reach(reading))};
      panel.links.push_back({{bar.from, middle}, {bar.to, middle}, colour::kInk});
      for (const double end : {bar.from, bar.to})
        panel.links.push_back({{end, middle - 0.1}, {end, middle + 0.1}, colour::kInk});
    }
    panel.labels.push_back(
        {{1.42, middle}, report::readable_reading(term.unit, reading), colour::kInk, true});
    panel.labels.push_back({{1.45, middle}, basis_label(reading), colour::kFaintInk});
  }
  const Colour plain_ink = compared.differs() ? colour::kInk : colour::kFaintInk;
  panel.labels.push_back({{kBarsEnd, top + 0.5},
                          change.marked(),
                          change.verdict == Verdict::none ? plain_ink : ink_of(change.verdict),
                          true});
  panel.y.ticks.push_back({top + 0.5, shortened(std::string(term.label), 44)});
  if (top > 0) panel.links.push_back({{0, top}, {kBarsEnd, top}, colour::kPanel});
}

}  // namespace

std::vector<OfferedCounter> offered_counters(const Sides& sides) {
  const std::vector<ComparedCounter> drawn = drawn_counters(sides.comparison.counters);
  std::vector<OfferedCounter> offered;
  offered.reserve(sides.comparison.counters.size());
  for (const ComparedCounter& one : drawn) offered.push_back({one.name, std::string(one.term().label), true});
  for (const ComparedCounter& one : sides.comparison.counters) {
    if (std::ranges::count(drawn, one.name, &ComparedCounter::name) == 0)
      offered.push_back({one.name, std::string(one.term().label)});
  }
  return offered;
}

Figure paired_bars(const Sides& sides, const Choices& choices) {
  constexpr int kPairPixels = 32;
  Figure figure{.title = "Counters compared", .grows = false};
  for (const report::Gap& gap : sides.comparison.gaps)
    figure.footnotes.push_back(
        {figure.footnotes.empty() ? "Why they may differ" : "", report::gap_text(gap)});
  const bool is_chosen = choices.contains(kCountersChoice);
  const std::vector<ComparedCounter>& all = sides.comparison.counters;
  const std::vector<ComparedCounter> drawn =
      is_chosen ? named_counters(all, choices.at(kCountersChoice)) : drawn_counters(all);
  if (drawn.empty()) {
    figure.rows = {{120,
                    {absent_panel("", is_chosen ? "No counter is chosen."
                                                : "The two have no counter above zero in common.")}}};
    return figure;
  }
  Panel panel{.x = {.to = kBarsEnd}, .y = rows_axis(drawn.size())};
  for (size_t row = 0; row < drawn.size(); ++row)
    add_pair(panel, drawn[row], sides.change_of(drawn[row]), static_cast<double>(row));
  panel.probe = [drawn, names = sides.names](Point at) -> Probe {
    const auto row = cell_at(at.y, drawn.size());
    if (!row) return {};
    const ComparedCounter& one = drawn[*row];
    return {fmt::format("{}\n{}\n{}: {}\n{}: {}", one.name, one.term().definition, names[0],
                        report::readable_reading(one.term().unit, one.left), names[1],
                        report::readable_reading(one.term().unit, one.right))};
  };
  figure.rows = {{static_cast<int>(drawn.size()) * kPairPixels + 30, {std::move(panel)}}};
  figure.legend = {{sides.names[0], kSideColours[0]}, {sides.names[1], kSideColours[1]}};
  figure.note = fmt::format(
      "Each pair has its own scale, and the difference is the lower bar relative to the upper. {}Exact "
      "values "
      "depend only on the addresses; modelled values also depend on the model. ± is the estimated sampling "
      "error, or half the spread of repeated runs.",
      is_chosen ? "" : "Counters that differ come first. ");
  if (sides.has_verdicts()) figure.note += " ✓ is better and ✗ worse.";
  return figure;
}

}  // namespace warpglass::views
