#include <fmt/core.h>

#include <algorithm>

#include "core/report/document/readable.h"
#include "views/figures/compare/sides.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

Figure empty_comparison(const Subject& subject) {
  return {.title = "Comparison", .rows = {{200, {absent_panel("", why_no_sides(subject))}}}, .grows = false};
}

void add_doubts(Figure& figure, const report::KernelComparison& comparison) {
  constexpr size_t kMaxRemarks = 6;
  constexpr size_t kMaxBytes = 400;
  std::vector<Remark> remarks;
  remarks.reserve(kMaxRemarks);
  for (const report::Mismatch& mismatch : comparison.mismatches)
    remarks.push_back(
        {remarks.empty() ? "Mismatch" : "", shortened(mismatch.message, kMaxBytes), colour::kVermilion});
  for (const std::string& warning : comparison.warnings) {
    if (remarks.size() < kMaxRemarks)
      remarks.push_back({"Warning", shortened(warning, kMaxBytes), colour::kPurple});
  }
  figure.remarks.insert(figure.remarks.begin(), remarks.begin(), remarks.end());
}

Figure figure_of(const Sides& sides, Choices choices) {
  const std::string shown = choices.at("show");
  if (shown == "counters") return paired_bars(sides, choices);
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
    constexpr size_t kMaxBytes = 300;
    const Subject& one = sides->subjects[side];
    return fmt::format("{}: {}", sides->names[side],
                       shortened(report::caption_of(one.report, one.kernel()), kMaxBytes));
  };
  figure.caption = fmt::format("{}\n{}", caption(0), caption(1));
  add_doubts(figure, sides->comparison);
  const std::vector<Remark> changes = what_if_remarks(*sides);
  figure.remarks.insert(figure.remarks.begin(), changes.begin(), changes.end());
  if (const auto speedup = sides->speedup()) {
    const bool is_worse = sides->verdict_on(*speedup) == Verdict::worse;
    figure.remarks.insert(figure.remarks.begin(), {"Time", speedup->sentence(sides->names),
                                                   is_worse ? colour::kVermilion : colour::kSky});
  }
  return figure;
}

}  // namespace

bool takes_counters(std::string_view kind, const Choices& choices) {
  return kind == "compare" && (!choices.contains("show") || choices.at("show") == "counters");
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
