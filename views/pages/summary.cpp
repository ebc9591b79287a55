#include "views/pages/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/report/basis.h"
#include "core/report/derived.h"
#include "core/report/glossary.h"
#include "core/report/lock_text.h"
#include "core/report/readable.h"
#include "views/pages/html.h"
#include "views/pages/program.h"
#include "views/pages/what_ifs.h"

namespace warpglass::views {
namespace {

using html::escaped;
using html::faint;
using report::Kernel;
using report::readable_bytes;
using report::readable_percent;
namespace counter = report::counter;

constexpr size_t kMostFindings = 50;
constexpr size_t kMostWaits = 64;
constexpr size_t kMostOutputBytes = 8192;
constexpr auto kNotCollected = "–";

/// A place, as a link with its source text if the kernel's table has that line.
std::string place_markup(const Kernel& kernel, const std::string& file, uint32_t line) {
  if (file.empty()) return {};
  const std::string place = report::readable_place(file, line);
  const auto found = report::find_line(kernel, file, line);
  if (!found) return escaped(place);
  return html::line_link(*found, place) + " &nbsp; " + html::code(report::source_text(kernel.lines[*found]));
}

/// A heading that says so if that key of a measured kernel holds the model's answer.
std::string heading_for(const Kernel& kernel, std::string_view key, std::string title) {
  if (kernel.measurement && std::ranges::count(kernel.measurement->modelled, key) > 0)
    title += ", modelled from measured addresses";
  return html::heading(title);
}

/// Empty unless the kernel is sampled.
const report::Counters& errors_of(const Kernel& kernel) {
  static const report::Counters none;
  return kernel.sampling ? kernel.sampling->errors : none;
}

std::string title_part(const Subject& subject) {
  const bool is_predicted = subject.report.origin == "predicted";
  return fmt::format(
      "<p style='font-size:19px; font-weight:600; margin:0'>{}</p><p style='margin:2px 0'>{}</p>",
      escaped(subject.kernel().name),
      faint(report::context_of(subject.report, subject.kernel()) +
            (is_predicted ? " by a model; nothing ran on a GPU" : "")));
}

std::string chain_markup(const Kernel& kernel, const std::vector<report::Wait>& waits) {
  if (waits.empty()) return "<br>";
  std::string markup = "<table cellspacing='0' cellpadding='2' style='margin:4px 0'>";
  for (size_t i = 0; i < std::min(waits.size(), kMostWaits); ++i) {
    const std::string place = place_markup(kernel, waits[i].file, waits[i].line);
    markup += fmt::format("<tr><td align='right'>{}.&nbsp;</td><td>{}{}</td></tr>", i + 1,
                          escaped(report::wait_text(kernel, waits[i])), place.empty() ? "" : "<br>" + place);
  }
  if (waits.size() > kMostWaits) {
    markup += fmt::format("<tr><td></td><td>{}</td></tr>",
                          faint(report::counted(waits.size() - kMostWaits, "more link") + " left out."));
  }
  return markup + "</table>";
}

std::string hang_markup(const Kernel& kernel, const report::Hang& hang) {
  std::string markup;
  for (size_t i = 0; i < kernel.lines.size() && hang.waits.empty(); ++i) {
    const report::Line& line = kernel.lines[i];
    if (std::ranges::count(hang.lines, line.line) == 0) continue;
    markup += html::line_link(i, report::readable_place(line.file, line.line)) + " &nbsp; ";
  }
  markup += "<br>" + escaped(hang.message) + chain_markup(kernel, hang.waits);
  if (!hang.advice.empty()) markup += "<b>To change</b> &nbsp; " + escaped(hang.advice) + "<br>";
  return markup + faint(fmt::format("Seed {} repeats this schedule. ", hang.seed));
}

std::string failure_part(const Kernel& kernel) {
  if (kernel.status == "completed") return {};
  std::string markup = fmt::format("<b>{}</b> &nbsp; ", escaped(report::readable_name(kernel.status)));
  if (kernel.fault) {
    markup += place_markup(kernel, kernel.fault->file, kernel.fault->line) + "<br>" +
              escaped(kernel.fault->message);
  }
  markup += kernel.hang ? hang_markup(kernel, *kernel.hang) : "<br>";
  return html::card(colour::kVermilion, markup + faint("The figures cover only what ran before this."));
}

std::string findings_part(const Kernel& kernel) {
  if (!kernel.findings) return {};
  const auto& findings = *kernel.findings;
  if (findings.empty()) {
    if (kernel.status != "completed") return {};
    return html::card(colour::kGreen, "<b>No findings.</b> No rule found enough wasted traffic to report.");
  }
  std::string markup = heading_for(kernel, "findings", "Findings");
  for (size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i) {
    const report::Finding& finding = findings[i];
    std::string text =
        fmt::format("<b>{}</b> &nbsp; {}<br>{}", escaped(report::readable_name(finding.rule)),
                    place_markup(kernel, finding.file, finding.line), escaped(finding.message));
    if (!finding.advice.empty()) text += "<br>" + faint(finding.advice);
    markup += html::card(colour::kOrange, text + offer_markup(kernel, i));
  }
  if (findings.size() > kMostFindings) {
    markup += "<p>" +
              faint(report::counted(findings.size() - kMostFindings, "smaller finding") + " left out.") +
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

std::string tile(std::string_view name, const std::string& headline, const std::vector<std::string>& details,
                 const std::string& error = {}) {
  std::string markup = fmt::format(
      "<td width='18%' bgcolor='{}' style='padding:8px 10px'>{}<br>"
      "<span style='font-size:20px; font-weight:600'>{}</span>",
      css(colour::kPanel), faint(name), escaped(headline));
  if (!error.empty()) markup += "<br>" + faint("± " + error);
  for (const std::string& detail : details) markup += "<br>" + escaped(detail);
  return markup + "</td>";
}

std::string flow_tile(std::string_view name, const report::Flow& flow, const report::Flow& errors,
                      const std::optional<report::Reading>& hit_rate) {
  std::vector<std::string> details;
  if (flow.read_bytes) details.push_back(readable_bytes(*flow.read_bytes) + " read");
  if (flow.written_bytes) details.push_back(readable_bytes(*flow.written_bytes) + " written");
  const bool is_known = !details.empty();
  const double total = flow.read_bytes.value_or(0) + flow.written_bytes.value_or(0);
  if (hit_rate) {
    details.push_back(fmt::format("{} of sectors hit{}",
                                  report::readable_reading(report::CounterTerm::Unit::percent, *hit_rate),
                                  hit_rate->is_unreliable ? " (unreliable)" : ""));
  }
  const double error = errors.read_bytes.value_or(0) + errors.written_bytes.value_or(0);
  return tile(name, is_known ? readable_bytes(total) : kNotCollected, details,
              error > 0 ? readable_bytes(error) : "");
}

std::string count_error(std::optional<double> error) {
  return error > 0.0 ? report::readable_count(std::ceil(*error)) : "";
}

std::string requests_tile(const Kernel& kernel) {
  const auto requests = report::global_requests(kernel.counters);
  std::vector<std::string> details;
  if (const auto ratio =
          report::ratio_of(kernel.counters, counter::kGlobalSectors, counter::kIdealGlobalSectors)) {
    details.push_back(report::readable_count(*ratio) + "× the ideal sectors");
  }
  if (kernel.footprint_bytes)
    details.push_back(readable_bytes(static_cast<double>(*kernel.footprint_bytes)) + " footprint");
  return tile("Global requests", requests ? report::readable_count(*requests) : kNotCollected, details,
              count_error(report::global_requests(errors_of(kernel))));
}

std::string shared_tile(const Kernel& kernel) {
  const auto requests = report::shared_requests(kernel.counters);
  std::vector<std::string> details;
  if (const auto ratio = report::ratio_of(kernel.counters, counter::kWavefronts, counter::kIdealWavefronts)) {
    details.push_back(report::readable_count(*report::value_of(kernel.counters, counter::kWavefronts)) +
                      " wavefronts");
    details.push_back(report::readable_count(*ratio) + "× the ideal");
  }
  return tile("Shared requests", requests ? report::readable_count(*requests) : kNotCollected, details,
              count_error(report::shared_requests(errors_of(kernel))));
}

std::string traffic_basis(const Subject& subject) {
  if (subject.report.origin != "predicted") return "Measured. A dash marks counters that were not collected.";
  if (report::is_sampled(subject.kernel()))
    return "Sampled. The Counters view has each figure's estimated error.";
  return "Hits, L2 and DRAM are modelled. The Counters view says which figures are exact.";
}

std::string traffic_part(const Subject& subject) {
  const Kernel& kernel = subject.kernel();
  const report::Counters& counters = kernel.counters;
  const std::string arrow = "<td valign='middle' style='padding:0 5px'>" + faint("→") + "</td>";
  return html::heading("Traffic") + "<table width='100%' cellspacing='0' style='margin-top:6px'><tr>" +
         requests_tile(kernel) + arrow +
         flow_tile("L1", report::flow_at_l1(counters), report::flow_at_l1(errors_of(kernel)),
                   report::reading_of(subject.report, kernel, counter::kL1HitRate)) +
         arrow +
         flow_tile("L2", report::flow_at_l2(counters), report::flow_at_l2(errors_of(kernel)),
                   report::reading_of(subject.report, kernel, counter::kL2HitRate)) +
         arrow +
         flow_tile("DRAM", report::flow_at_dram(counters), report::flow_at_dram(errors_of(kernel)),
                   std::nullopt) +
         "<td style='padding:0 10px'>&nbsp;</td>" + shared_tile(kernel) +
         "</tr></table><p style='margin:4px 0'>" + faint(traffic_basis(subject)) + "</p>";
}

std::string misses_row(std::string_view level, const report::MissCauses& causes) {
  const double total = report::total_of(causes, report::kMissCauses);
  std::string bar;
  std::string counts;
  for (size_t i = 0; i < report::kMissCauses.size(); ++i) {
    const uint64_t count = causes.*report::kMissCauses[i].count;
    counts += fmt::format("<td align='right'>{}</td>", count > 0 ? report::with_commas(count) : faint("0"));
    if (count == 0) continue;
    bar += fmt::format("<td width='{:.1f}%' bgcolor='{}' style='font-size:10px'>&nbsp;</td>",
                       100 * static_cast<double>(count) / total, css(colour::kMisses[i]));
  }
  if (!bar.empty()) bar = "<table width='100%' cellspacing='0' cellpadding='0'><tr>" + bar + "</tr></table>";
  return fmt::format("<tr><td><b>{}</b></td><td valign='middle'>{}</td>{}</tr>", level, bar, counts);
}

std::string misses_part(const Kernel& kernel) {
  if (!kernel.misses) return {};
  std::string header = "<tr><td width='4%'></td><td width='31%'>" + faint("In line accesses") + "</td>";
  for (size_t i = 0; i < report::kMissCauses.size(); ++i) {
    const auto& term = report::kMissCauses[i];
    header += fmt::format(
        "<td width='13%' align='right'><span style='color:{}'>■</span> <span title=\"{}\">{}</span></td>",
        css(colour::kMisses[i]), escaped(term.definition), faint(report::readable_name(term.key)));
  }
  return heading_for(kernel, "misses", "Misses by cause") +
         "<table width='100%' cellspacing='0' cellpadding='2'>" + header + "</tr>" +
         misses_row("L1", kernel.misses->l1) + misses_row("L2", kernel.misses->l2) + "</table>";
}

std::string execution_part(const Kernel& kernel) {
  std::string rows;
  const auto add = [&](std::string_view name, const std::string& text) {
    rows +=
        fmt::format("<tr><td style='padding-right:16px'>{}</td><td>{}</td></tr>", faint(name), escaped(text));
  };
  if (const auto& occupancy = kernel.occupancy) {
    add("Occupancy",
        fmt::format("{} and {} an SM, limited by {}{}", report::counted(occupancy->blocks_per_sm, "block"),
                    report::counted(occupancy->warps_per_sm, "warp"), occupancy->limited_by,
                    kernel.measurement ? " according to the model" : ""));
    add("Resources",
        fmt::format("{} a thread ({}), {} of shared memory a block",
                    report::counted(occupancy->registers, "register"), occupancy->registers_origin,
                    readable_bytes(static_cast<double>(occupancy->shared_bytes))));
  }
  if (const auto lanes = report::value_of(kernel.counters, counter::kActiveLanes)) {
    add("Active lanes", report::readable_count(*lanes) + " of 32");
  }
  if (const auto duration = report::value_of(kernel.counters, report::kDuration)) {
    const bool is_long = *duration >= 1e6;
    add("Duration", report::readable_count(*duration / (is_long ? 1e6 : 1e3)) + (is_long ? " ms" : " µs"));
  }
  if (!kernel.lock_tables.empty()) add("Locks", report::locks_text(kernel));
  if (kernel.data_dependent) {
    add("Data", *kernel.data_dependent
                    ? "Loaded values decide addresses or branches, so other data may give other figures"
                    : "No loaded value decides an address or a branch, so this holds for all data");
  }
  return rows.empty()
             ? rows
             : html::heading("Execution") + "<table cellspacing='0' cellpadding='2'>" + rows + "</table>";
}

std::string output_part(const Kernel& kernel) {
  if (kernel.output.empty()) return {};
  const bool is_cut = kernel.output.size() > kMostOutputBytes;
  return html::heading("Kernel output") +
         html::card(colour::kNeutral, html::code(kernel.output.substr(0, kMostOutputBytes)) +
                                          (is_cut ? "<br>" + faint("A saved report holds the rest.") : ""));
}

}  // namespace

std::string summary_page(const Subject& subject) {
  const Kernel& kernel = subject.kernel();
  return title_part(subject) + failure_part(kernel) + what_ifs_part(kernel) + findings_part(kernel) +
         remarks_part(subject) + traffic_part(subject) + misses_part(kernel) + execution_part(kernel) +
         divergence_part(kernel) + output_part(kernel) + program_part(subject.report);
}

}  // namespace warpglass::views
