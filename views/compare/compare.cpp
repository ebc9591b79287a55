#include <fmt/core.h>

#include <algorithm>

#include "core/report/readable.h"
#include "views/compare/sides.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

Figure empty_comparison(const Subject& subject) {
  return {.title = "Comparison", .rows = {{200, {absent_panel("", why_no_sides(subject))}}}, .grows = false};
}

void add_doubts(Figure& figure, const report::KernelComparison& comparison) {
  constexpr size_t kMostRemarks = 6;
  constexpr size_t kMostBytes = 400;
  std::vector<Remark> remarks;
  remarks.reserve(kMostRemarks);
  for (const report::Mismatch& mismatch : comparison.mismatches)
    remarks.push_back(
        {remarks.empty() ? "Not alike" : "", shortened(mismatch.message, kMostBytes), colour::kVermilion});
  for (const std::string& warning : comparison.warnings) {
    if (remarks.size() < kMostRemarks)
      remarks.push_back({"Warning", shortened(warning, kMostBytes), colour::kPurple});
  }
  figure.remarks.insert(figure.remarks.begin(), remarks.begin(), remarks.end());
}

Figure figure_of(const Sides& sides, Choices choices) {
  const std::string shown = choices.at("show");
  if (shown == "counters") return paired_bars(sides);
  if (shown == "reuse") return reuse_side_by_side(sides);
  if (shown == "locks") return locks_side_by_side(sides, choices);
  choices["level"] = shown;
  return sets_side_by_side(sides, choices);
}

Figure describe_comparison(const Subject& subject, const Choices& choices) {
  if (subject.against && choices.at("show") == "launches") return agreement_figure(subject);
  const std::optional<Sides> sides = sides_of(subject);
  if (!sides) return empty_comparison(subject);
  Figure figure = figure_of(*sides, choices);
  const auto caption = [&](size_t side) {
    constexpr size_t kMostBytes = 300;
    const Subject& one = sides->subjects[side];
    return fmt::format("{}: {}", sides->names[side],
                       shortened(report::caption_of(one.report, one.kernel()), kMostBytes));
  };
  figure.caption = fmt::format("{}\n{}", caption(0), caption(1));
  add_doubts(figure, sides->comparison);
  const std::vector<Remark> changes = what_if_remarks(*sides);
  figure.remarks.insert(figure.remarks.begin(), changes.begin(), changes.end());
  return figure;
}

}  // namespace

Sides arranged_sides(const Subject& subject, const Subject& own, const Subject& other) {
  const size_t side = is_later(subject) ? 1 : 0;
  const Subject& first = side == 0 ? own : other;
  const Subject& second = side == 0 ? other : own;
  const std::array<std::string, 2> names = names_of(subject);
  Sides sides{{first, second},
              {names[side], names[1 - side]},
              report::compare_launches(first.report, second.report, {first.selection.kernel, second.selection.kernel}),
              nullptr,
              side};
  const std::array<std::string, 2> plain_names = report::side_names(first.report, second.report);
  for (std::string& warning : sides.comparison.warnings) {
    const size_t named = warning.starts_with(plain_names[0] + ':') ? 0 : 1;
    if (warning.starts_with(plain_names[named] + ':'))
      warning = sides.names[named] + warning.substr(plain_names[named].size());
  }
  return sides;
}

std::optional<Sides> sides_of(const Subject& subject) {
  if (!subject.against) return std::nullopt;
  if (std::optional<Sides> fused = fused_sides(subject)) return fused;
  const report::Report& left = subject.report;
  const report::Report& right = *subject.against;
  const std::vector<report::LaunchPair> pairs = report::pair_launches(left, right);
  const auto pair = std::ranges::find(pairs, subject.selection.kernel, &report::LaunchPair::left);
  if (pair == pairs.end()) return std::nullopt;
  return arranged_sides(subject, {left, subject.selection}, {right, {pair->right}});
}

std::string why_no_sides(const Subject& subject) {
  if (!subject.against) {
    return "There is nothing to compare with yet. Press Ctrl+B to keep this result as a baseline, then edit and "
           "predict again. The Compare menu also measures on a GPU, or imports Nsight Compute's output.";
  }
  if (report::pair_launches(subject.report, *subject.against).empty())
    return report::why_unpaired(subject.report, *subject.against);
  return fmt::format("The other report has no partner for launch {}. Launches pair by name and order.",
                     subject.selection.kernel + 1);
}

std::string basis_label(const report::Reading& reading) {
  return fmt::format("{}{}", report::name_of(reading.basis), reading.is_unreliable ? "?" : "");
}

Change change_of(const Sides& sides, const report::ComparedCounter& compared) {
  return change_between(compared.left, compared.right, compared.term().unit,
                        sides.has_verdicts() ? aim_of(compared.name) : Aim::neither);
}

FigureKind compare_figure() {
  const Variant show{"show",
                     "Show",
                     {{"counters", "Counters"},
                      {"launches", "All launches"},
                      {"reuse", "Reuse distances"},
                      {"l2", "L2 heatmaps"},
                      {"l1", "L1 heatmaps"},
                      {"locks", "Lock timelines"}}};
  return {.name = "compare",
          .label = "Compare",
          .variants = {show},
          .describe = describe_comparison,
          .pages = {"Figure",
                    {{"Differences", differences_table},
                     {"By line", line_differences_table},
                     {"By launch", launch_differences_table}}}};
}

}  // namespace warpglass::views
