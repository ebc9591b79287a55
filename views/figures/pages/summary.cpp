#include "views/figures/pages/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/summary.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/pages/rich_text.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

namespace document = report::document;
using report::Kernel;

document::Reference reference_of(const Counterpart& counterpart) {
  return {counterpart.subject().report, counterpart.kernel(), counterpart.name(), counterpart.direction(),
          counterpart.has_verdicts()};
}

/// Names the other report's findings that this one lacks at the matching line.
std::string findings_elsewhere(const Kernel& kernel, const Counterpart& counterpart) {
  constexpr size_t kMaxNamed = 4;
  constexpr size_t kMaxFindings = 50;
  const Kernel& other = counterpart.kernel();
  if (!kernel.findings || !other.findings) return {};
  const auto is_here_too = [&](const report::Finding& theirs) {
    return std::ranges::any_of(*kernel.findings, [&](const report::Finding& ours) {
      if (ours.rule != theirs.rule) return false;
      const auto line = report::find_line(kernel, ours.file, ours.line);
      const report::Line* like = line ? counterpart.line_like(*line) : nullptr;
      return like ? like->line == theirs.line && like->file == theirs.file : !line;
    });
  };
  std::string text;
  size_t count = 0;
  for (size_t i = 0; i < std::min(other.findings->size(), kMaxFindings); ++i) {
    const report::Finding& finding = (*other.findings)[i];
    if (is_here_too(finding) || ++count > kMaxNamed) continue;
    text += fmt::format("{}{}", count > 1 ? ", " : "", report::readable_name(finding.rule));
    if (!finding.file.empty()) text += " at " + report::readable_location(finding.file, finding.line);
  }
  if (count > kMaxNamed) text += fmt::format(" and {} more", count - kMaxNamed);
  return count == 0 ? "" : fmt::format("Found only in {}: {}.", counterpart.name(), text);
}

/// The speed-up; empty unless both sides have a duration.
document::Text speedup_text(const Sides& sides) {
  const std::optional<report::Speedup> speedup = sides.speedup();
  if (!speedup) return {};
  document::Span span{speedup->sentence(sides.names), document::Style::large};
  if (const Verdict verdict = sides.verdict_on(*speedup); verdict != Verdict::none)
    span.accent = verdict == Verdict::better ? document::Accent::blue : document::Accent::vermilion;
  return span;
}

document::Text then_line(const document::Text& first, const document::Text& second) {
  return first.empty() ? second : first + "\n" + second;
}

document::Notice comparison_notice(const Kernel& kernel, const Counterpart& counterpart) {
  using document::faint;
  using document::strong;
  const Kernel& other = counterpart.kernel();
  const Sides& sides = counterpart.sides();
  const Counterpart forward = counterpart.of_second_side();
  document::Notice notice{document::Accent::blue,
                          then_line(speedup_text(sides), strong("Changes " + forward.direction()))};
  document::Table totals = traffic_changes(sides.subjects[1].kernel(), sides.names[1], reference_of(forward));
  if (!totals.rows.empty()) notice.body.emplace_back(std::move(totals));
  if (other.status != kernel.status || other.status != report::Status::completed) {
    notice.body.emplace_back(counterpart.name() + ": " + strong(name_of(other.status)) +
                             ". Here: " + strong(name_of(kernel.status)) + ". " +
                             faint("A launch that stopped counts only part of its work."));
  }
  if (std::string findings = findings_elsewhere(kernel, counterpart); !findings.empty())
    notice.body.emplace_back(std::move(findings));
  for (const report::Mismatch& mismatch : sides.comparison.mismatches)
    notice.body.emplace_back(sides.has_verdicts() ? faint(mismatch.message) : mismatch.message);
  return notice;
}

}  // namespace

document::Document summary_document(const Subject& subject) {
  const Kernel& kernel = subject.kernel();
  document::Context context{subject.report, kernel, document::Medium::page};
  context.selected_lines = highlighted_lines(kernel, subject.selection);
  if (subject.selection.line) context.selected_lines.push_back(*subject.selection.line);
  if (subject.against && subject.against != &subject.report) context.side_name = names_of(subject)[0];
  const std::optional<Counterpart> counterpart = Counterpart::of(subject);
  if (counterpart) {
    context.reference.emplace(reference_of(*counterpart));
    context.comparison = comparison_notice(kernel, *counterpart);
  } else if (subject.against) {
    const std::optional<Sides> fused = sides_of(subject);
    context.comparison = document::Notice{
        .title = fused ? then_line(speedup_text(*fused),
                                   "The Compare tab shows the fused launch against the sum of its parts.")
                       : why_no_sides(subject)};
  }
  return launch_summary(context);
}

std::string summary_page(const Subject& subject) {
  return rich_text(summary_document(subject), window_target);
}

}  // namespace warpglass::views
