#include "views/figures/pages/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/compare/basis.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/pages/html.h"
#include "views/figures/pages/program.h"
#include "views/figures/pages/traffic_summary.h"
#include "views/figures/pages/what_ifs.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using html::escaped;
using html::faint;
using report::Kernel;
using report::readable_bytes;
namespace counter = report::counter;

constexpr size_t kMaxFindings = 50;
constexpr size_t kMaxWaits = 64;
constexpr size_t kMaxOutputBytes = 8192;

/// A place, as a link with its source text if the kernel's table has that line.
std::string location_markup(const Kernel& kernel, const std::string& file, uint32_t line, const char* kind,
                            std::optional<size_t> index = {}) {
  if (file.empty()) return {};
  const std::string place = report::readable_location(file, line);
  const auto found = report::find_line(kernel, file, line);
  if (!found) return escaped(place);
  return html::link(kind, index.value_or(*found), place) + " &nbsp; " +
         html::code(report::source_text(kernel.lines[*found]));
}

std::string title_part(const Subject& subject) {
  const bool has_other = subject.against != nullptr && subject.against != &subject.report;
  const bool is_predicted = subject.report.origin == report::Origin::predicted;
  return fmt::format(
      "<p style='font-size:19px; font-weight:600; margin:0'>{}</p><p style='margin:2px 0'>{}</p>",
      escaped(subject.kernel().name) + (has_other ? faint(" · " + names_of(subject)[0]) : ""),
      faint(report::context_of(subject.report, subject.kernel()) +
            (is_predicted ? " by a model; nothing ran on a GPU" : "")));
}

std::string chain_markup(const Kernel& kernel, const std::vector<report::Wait>& waits) {
  if (waits.empty()) return "<br>";
  std::string markup = "<table cellspacing='0' cellpadding='2' style='margin:4px 0'>";
  for (size_t i = 0; i < std::min(waits.size(), kMaxWaits); ++i) {
    const std::string place = location_markup(kernel, waits[i].file, waits[i].line, html::kWaitLink, i);
    markup += fmt::format("<tr><td align='right'>{}.&nbsp;</td><td>{}{}</td></tr>", i + 1,
                          escaped(report::wait_text(kernel, waits[i])), place.empty() ? "" : "<br>" + place);
  }
  if (waits.size() > kMaxWaits) {
    markup += fmt::format("<tr><td></td><td>{}</td></tr>",
                          faint(report::counted(waits.size() - kMaxWaits, "more link") + " left out."));
  }
  return markup + "</table>";
}

std::string hang_markup(const Kernel& kernel, const report::Hang& hang) {
  std::string markup;
  for (size_t i = 0; i < kernel.lines.size() && hang.waits.empty(); ++i) {
    const report::Line& line = kernel.lines[i];
    if (std::ranges::count(hang.lines, line.line) == 0) continue;
    markup += html::link(html::kLineLink, i, report::readable_location(line.file, line.line)) + " &nbsp; ";
  }
  markup += "<br>" + escaped(hang.message);
  if (!hang.advice.empty()) markup += "<br><b>To change</b> &nbsp; " + escaped(hang.advice);
  markup += chain_markup(kernel, hang.waits);
  return kernel.measurement ? markup
                            : markup + faint(fmt::format("Seed {} repeats this schedule. ", hang.seed));
}

std::string failure_part(const Kernel& kernel) {
  if (kernel.status == report::Status::completed) return {};
  std::string markup = fmt::format("<b>{}</b> &nbsp; ", escaped(report::readable_name(kernel.status)));
  if (kernel.fault) {
    markup += location_markup(kernel, kernel.fault->file, kernel.fault->line, html::kLineLink) + "<br>" +
              escaped(kernel.fault->message);
  }
  markup += kernel.hang ? hang_markup(kernel, *kernel.hang) : "<br>";
  if (!kernel.measurement) markup += faint("The figures cover only what ran before this.");
  return html::card(colour::kVermilion, markup);
}

std::string findings_part(const Subject& subject) {
  const Kernel& kernel = subject.kernel();
  std::vector<size_t> marked = highlighted_lines(kernel, subject.selection);
  if (subject.selection.line) marked.push_back(*subject.selection.line);
  if (!kernel.findings) return {};
  const auto& findings = *kernel.findings;
  if (findings.empty()) {
    if (kernel.status != report::Status::completed) return {};
    return html::card(colour::kGreen, "<b>No findings.</b> No rule found enough wasted traffic to report.");
  }
  std::string markup = heading_for(kernel, "findings", "Findings");
  for (size_t i = 0; i < std::min(findings.size(), kMaxFindings); ++i) {
    const report::Finding& finding = findings[i];
    const auto line = report::find_line(kernel, finding.file, finding.line);
    const bool is_marked = line && std::ranges::count(marked, *line) > 0;
    std::string text = fmt::format(
        "<b>{}{}</b> &nbsp; {}<br>{}", is_marked ? html::defined("▶ ", "Its line is in the selection.") : "",
        html::defined(escaped(report::readable_name(finding.rule)),
                      fmt::format("Wasted traffic: {}. Findings are in that order.",
                                  readable_bytes(static_cast<double>(finding.wasted_bytes)))),
        location_markup(kernel, finding.file, finding.line, html::kOpenLink), escaped(finding.message));
    if (!finding.advice.empty()) text += "<br>" + faint(finding.advice);
    markup += html::card(colour::kOrange, text + offer_markup(kernel, i));
  }
  if (findings.size() > kMaxFindings) {
    markup += "<p>" +
              faint(report::counted(findings.size() - kMaxFindings, "smaller finding") + " left out.") +
              "</p>";
  }
  return markup;
}

std::string remarks_part(const Subject& subject) {
  std::string markup;
  if (const auto& sampling = subject.kernel().sampling) {
    markup += html::card(colour::kSky, "<b>Sampled</b> &nbsp; " + escaped(sampling->method) + "<br>" +
                                           faint("± is an estimated error."));
  }
  for (const std::string& warning : subject.kernel().warnings) {
    markup += html::card(colour::kPurple, "<b>Warning</b> &nbsp; " + escaped(warning));
  }
  for (const std::string& note : subject.report.notes) {
    markup += html::card(colour::kNeutral, "<b>Note</b> &nbsp; " + escaped(note));
  }
  return markup;
}

/// Findings of the other report whose rule no longer holds at that line, or does not hold here yet.
std::string findings_elsewhere(const Kernel& kernel, const Counterpart& counterpart) {
  constexpr size_t kMaxNamed = 4;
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
  return count == 0 ? ""
                    : fmt::format("<br>Found only in {}: {}.", escaped(counterpart.name()), escaped(text));
}

std::string counterpart_part(const Subject& subject, const std::optional<Counterpart>& counterpart) {
  if (!subject.against) return {};
  if (!counterpart) {
    return html::card(
        colour::kNeutral,
        escaped(sides_of(subject) ? "The Compare tab shows the fused launch against the sum of its parts."
                                  : why_no_sides(subject)));
  }
  const Kernel& kernel = subject.kernel();
  const Kernel& other = counterpart->kernel();
  const Sides& sides = counterpart->sides();
  const Counterpart forward = counterpart->of_second_side();
  std::string markup = fmt::format("<b>Changes {}</b> &nbsp; {}", escaped(forward.direction()),
                                   headline_changes(sides.subjects[1].kernel(), forward));
  if (other.status != kernel.status || other.status != report::Status::completed) {
    markup +=
        fmt::format("<br>{}: <b>{}</b>. Here: <b>{}</b>. {}", escaped(counterpart->name()), other.status,
                    kernel.status, faint("A launch that stopped counts only part of its work."));
  }
  markup += findings_elsewhere(kernel, *counterpart);
  for (const report::Mismatch& mismatch : sides.comparison.mismatches)
    markup += "<br>" + (sides.has_verdicts() ? faint(mismatch.message) : escaped(mismatch.message));
  return html::card(colour::kBlue, markup);
}

std::string execution_part(const Kernel& kernel) {
  std::string rows;
  const auto add = [&](std::string_view name, std::string_view definition, const std::string& text) {
    rows += fmt::format("<tr><td style='padding-right:16px'>{}</td><td>{}</td></tr>",
                        html::defined(faint(name), definition), html::defined(escaped(text), definition));
  };
  if (const auto& occupancy = kernel.occupancy) {
    add("Occupancy", "The blocks and warps that fit on one SM at once, and the resource that runs out first.",
        fmt::format("{} and {} an SM, limited by {}{}", report::counted(occupancy->blocks_per_sm, "block"),
                    report::counted(occupancy->warps_per_sm, "warp"), occupancy->limited_by,
                    kernel.measurement ? " according to the model" : ""));
    add("Resources", "What a block takes of an SM. In brackets is where the count of registers came from.",
        fmt::format("{} a thread ({}), {} of shared memory a block",
                    report::counted(occupancy->registers, "register"), occupancy->registers_origin,
                    readable_bytes(static_cast<double>(occupancy->shared_bytes))));
  }
  if (const auto lanes = report::value_of(kernel.counters, counter::kActiveLanes)) {
    add("Active lanes", report::term_of(counter::kActiveLanes).definition,
        report::readable_count(*lanes) + " of 32");
  }
  if (const auto duration = report::value_of(kernel.counters, report::kDuration)) {
    const bool is_long = *duration >= 1e6;
    add("Duration", report::term_of(report::kDuration).definition,
        report::readable_count(*duration / (is_long ? 1e6 : 1e3)) + (is_long ? " ms" : " µs"));
  }
  if (!kernel.lock_tables.empty())
    add("Locks", "A failed attempt found the lock held. The Locks view has each one.",
        report::locks_text(kernel));
  if (kernel.data_dependent) {
    add("Data", "Whether these figures depend on what the buffers hold.",
        *kernel.data_dependent
            ? "Loaded values decide addresses or branches, so other data may give other figures"
            : "No loaded value decides an address or a branch, so this holds for all data");
  }
  return rows.empty()
             ? rows
             : html::heading("Execution") + "<table cellspacing='0' cellpadding='2'>" + rows + "</table>";
}

std::string output_part(const Kernel& kernel) {
  if (kernel.output.empty()) return {};
  const bool is_cut = kernel.output.size() > kMaxOutputBytes;
  return html::heading("Kernel output") +
         html::card(colour::kNeutral, html::code(kernel.output.substr(0, kMaxOutputBytes)) +
                                          (is_cut ? "<br>" + faint("A saved report holds the rest.") : ""));
}

}  // namespace

std::string summary_page(const Subject& subject) {
  const Kernel& kernel = subject.kernel();
  const std::optional<Counterpart> counterpart = Counterpart::of(subject);
  return title_part(subject) + failure_part(kernel) + counterpart_part(subject, counterpart) +
         what_ifs_part(kernel) + findings_part(subject) + remarks_part(subject) +
         traffic_part(subject, counterpart) + misses_part(kernel, counterpart) + execution_part(kernel) +
         divergence_part(kernel) + output_part(kernel) + program_part(subject.report);
}

}  // namespace warpglass::views
