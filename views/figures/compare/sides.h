#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "core/report/compare/comparison.h"
#include "core/report/compare/speedup.h"
#include "views/figures/catalogue.h"
#include "views/selection/selection.h"

// The parts of the compare view.
namespace warpglass::views {

inline constexpr std::array<Colour, 2> kSideColours = {colour::kBlue, colour::kOrange};

/// The selected launch and its partner in the other report. A baseline, or what came before a what-if, is
/// first.
struct Sides {
  std::array<Subject, 2> subjects;
  std::array<std::string, 2> names;
  report::KernelComparison comparison;
  std::shared_ptr<const report::Report> summed;  ///< The report of one subject, if that sums launches.
  size_t own = 0;                                ///< The side of the report that is shown.

  /// Whether a change can be called better or worse: both sides did the same work, all of it, and neither
  /// is a measurement of what the other predicts.
  bool has_verdicts() const;

  /// From the first side to the second; nothing unless both have a duration.
  std::optional<report::Speedup> speedup() const {
    return report::speedup_of(subjects[0].report, subjects[1].report, {comparison.launches});
  }

  Verdict verdict_on(const report::Speedup& speedup) const {
    return has_verdicts() ? speedup.verdict() : Verdict::none;
  }

  Aim aim_for(std::string_view counter) const {
    return report::aim_of(counter, subjects[0].kernel().counters, subjects[1].kernel().counters);
  }

  Change change_of(const report::ComparedCounter& compared) const {
    return compared.change(has_verdicts() ? aim_for(compared.name) : Aim::neither);
  }
};

size_t count_what_ifs(const report::Report& report);

/// For the subject's report and then the other: "Baseline" and "Current", "Before" and "After" for a what-if,
/// and otherwise their origins.
std::array<std::string, 2> names_of(const Subject& subject);

/// Whether the subject's report is the second side.
bool is_later(const Subject& subject);

/// The two launches, the subject's and then the other's, as sides in their order.
Sides arranged_sides(const Subject& subject, const Subject& own, const Subject& other);

/// A fused launch and the sum of those that it joins, if the selected launch is one of them.
std::optional<Sides> fused_sides(const Subject& subject);

std::vector<Remark> what_if_remarks(const Sides& sides);

/// Nothing if there is no other report, or no partner in it.
std::optional<Sides> sides_of(const Subject& subject);

std::string why_no_sides(const Subject& subject);

/// The key among a figure's choices for the counters to draw, by name, one per line.
inline constexpr auto kCountersChoice = "counters";

/// Whether a figure of that kind draws the counters that kCountersChoice names.
bool takes_counters(std::string_view kind, const Choices& choices);

struct OfferedCounter {
  std::string name;
  std::string label;
  bool is_default = false;
};

/// Those that both sides have, starting with those that are drawn by default.
std::vector<OfferedCounter> offered_counters(const Sides& sides);

Figure paired_bars(const Sides& sides, const Choices& choices);

/// One side against the other over all paired launches. The subject has another report.
Figure agreement_figure(const Subject& subject);

Figure reuse_side_by_side(const Sides& sides);
Figure sets_side_by_side(const Sides& sides, const Choices& choices);
Figure locks_side_by_side(const Sides& sides, const Choices& choices);

Table differences_table(const Subject& subject);
Table line_differences_table(const Subject& subject);
Table launch_differences_table(const Subject& subject);

}  // namespace warpglass::views
