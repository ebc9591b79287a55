#include "views/plot/report_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/text.h"
#include "core/report/calls.h"
#include "core/report/derived.h"
#include "core/report/document/metrics.h"
#include "core/report/document/readable.h"
#include "core/report/redaction.h"
#include "core/report/run_time.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/html.h"
#include "views/figures/pages/program.h"
#include "views/figures/pages/rich_text.h"
#include "views/figures/pages/source_page.h"
#include "views/figures/pages/summary.h"
#include "views/figures/pages/table_text.h"
#include "views/figures/parts.h"
#include "views/plot/qt_text.h"

namespace warpglass::views {
namespace {

constexpr size_t kMaxFullLaunches = 8;
constexpr size_t kMaxPageBytes = 24 << 20;

constexpr auto kPageTemplate = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<style>
body {{ max-width: 1000px; margin: 24px auto; padding: 0 16px; background: {paper}; color: {ink};
       font: 14px/1.45 system-ui, sans-serif; }}
h1 {{ font-size: 24px; margin-bottom: 4px; }}
h2 {{ margin-top: 44px; padding-top: 14px; border-top: 2px solid {rule}; }}
h3 {{ font-size: 18px; margin: 32px 0 8px; }}
h4 {{ margin: 16px 0 6px; }}
h1, h2, h4, p, nav {{ overflow-wrap: anywhere; }}
a {{ color: {accent}; }}
nav a {{ margin-right: 10px; }}
nav p {{ margin: 4px 0; }}
figure {{ margin: 12px 0; break-inside: avoid; }}
svg {{ width: 100%; height: auto; }}
.note, .lineno, th {{ color: {faint}; }}
.wide {{ overflow-x: auto; }}
.wide table {{ border-collapse: collapse; font-size: 13px; }}
.wide th, .wide td {{ padding: 2px 8px; text-align: left; border-bottom: 1px solid {panel}; }}
.wide th {{ font-weight: normal; vertical-align: bottom; border-bottom-color: {rule}; }}
.wide .number, .wide .lineno {{ text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }}
.code {{ font-family: ui-monospace, monospace; font-size: 12px; }}
.source {{ width: 100%; }}
.wide .source td {{ padding: 0 6px; border: none; }}
.source .code {{ white-space: pre; width: 100%; tab-size: 4; }}
.source tr[id] {{ background: {panel}; }}
.source tr:target {{ outline: 2px solid {accent}; }}
.bar {{ min-width: 90px; white-space: nowrap; }}
.bar i {{ display: inline-block; height: 9px; background: {accent}; }}
.bar .waste {{ background: {waste}; }}
.change {{ display: block; font-size: 11px; color: {faint}; }}
.better {{ color: {better}; }}
.worse {{ color: {worse}; }}
</style></head><body>
<h1>{title}</h1>
)";

std::shared_ptr<const report::Report> redacted_copy(const report::Report& original) {
  auto copy = std::make_shared<report::Report>(original);
  report::remove_host_code(*copy);
  report::remove_absolute_paths(*copy);
  return copy;
}

/// Chooses the selected launch, then failed ones, then each kernel's costliest, then the earliest.
std::vector<size_t> full_launches(const Subject& subject) {
  const std::vector<report::Kernel>& kernels = subject.report.kernels;
  std::vector<size_t> in_order(kernels.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  std::vector<size_t> by_cost = in_order;
  std::ranges::stable_sort(by_cost, std::greater{},
                           [&](size_t i) { return report::cost_bytes(kernels[i].counters); });
  std::vector<size_t> chosen = {subject.selection.kernel};
  const auto add_if = [&](const std::vector<size_t>& order, const auto& is_wanted) {
    for (const size_t i : order) {
      if (chosen.size() == kMaxFullLaunches) return;
      if (is_wanted(kernels[i]) && std::ranges::count(chosen, i) == 0) chosen.push_back(i);
    }
  };
  add_if(in_order, [](const report::Kernel& kernel) { return kernel.status != report::Status::completed; });
  std::set<std::string_view> seen;
  add_if(by_cost, [&](const report::Kernel& kernel) { return seen.insert(kernel.name).second; });
  add_if(in_order, [](const report::Kernel&) { return true; });
  std::ranges::sort(chosen);
  return chosen;
}

Table all_launches_table(const report::Report& report) {
  Table table{.columns = {{"Launch", "", Column::Kind::name},
                          {"Grid"},
                          {"Block"},
                          {"Status", "", Column::Kind::name},
                          {"Time"},
                          {"L1 read"},
                          {"L2 read"},
                          {"DRAM read"}}};
  const auto bytes = [](report::Flow flow) {
    return flow.read_bytes ? report::readable_bytes(*flow.read_bytes) : "";
  };
  const auto size = [](const Dim3& given) {
    return given == report::kUnknownSize ? "" : report::readable_size(given);
  };
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    const report::Kernel& kernel = report.kernels[i];
    const std::array<std::string, 8> cells = {
        launch_label(report, i),
        size(kernel.grid),
        size(kernel.block),
        fmt::format("{}{}", kernel.status, report::is_sampled(kernel) ? ", sampled" : ""),
        report::short_value(report::CounterTerm::Unit::nanoseconds, report::duration_of(kernel)),
        bytes(report::flow_at_l1(kernel.counters)),
        bytes(report::flow_at_l2(kernel.counters)),
        bytes(report::flow_at_dram(kernel.counters))};
    for (size_t column = 0; column < cells.size(); ++column)
      table.columns[column].cells.push_back({cells[column]});
  }
  return table;
}

/// Links to lines lead to the source listing. Other links need the window, so they become plain text.
std::string summary_html(const Subject& subject) {
  return rich_text(summary_document(subject), [&](report::document::Link link) {
    using enum report::document::Link::Target;
    const report::Kernel& kernel = subject.kernel();
    const size_t launch = subject.selection.kernel;
    if (link.target == line) return '#' + line_anchor(launch, link.index);
    if (link.target == call) return '#' + call_anchor(launch, link.index);
    if (link.target != finding) return std::string();
    const report::Finding& found = kernel.findings->at(link.index);
    const report::Frame shown = report::shown_frame(found);
    if (const auto index = report::find_call(kernel, shown.file, shown.line))
      return '#' + call_anchor(launch, *index);
    const auto index = report::find_line(kernel, shown.file, shown.line);
    return index ? '#' + line_anchor(launch, *index) : std::string();
  });
}

/// The variants of a figure that show different data.
std::vector<Choices> variants_of(const FigureKind& kind, const Subject& subject) {
  if (kind.name == "sets") return {{{"level", "l2"}}, {{"level", "l1"}}};
  if (kind.name == "launches") return {};  // it is drawn once for all of them
  if (kind.name != "compare") return {{}};
  if (!subject.against) return {};
  std::vector<Choices> variants = {{{"show", "counters"}}};
  const std::optional<Sides> sides = sides_of(subject);
  const auto add_if_both = [&](const char* key, const auto& has) {
    if (sides && has(sides->subjects[0].kernel()) && has(sides->subjects[1].kernel()))
      variants.push_back({{"show", key}});
  };
  add_if_both("reuse", [](const report::Kernel& kernel) { return kernel.reuse.has_value(); });
  add_if_both("l2", [](const report::Kernel& kernel) { return kernel.sets.has_value(); });
  add_if_both("locks", [](const report::Kernel& kernel) {
    return kernel.signal_waits || (kernel.locks && !kernel.locks->empty());
  });
  return variants;
}

std::string inline_svg(const Page& page) {
  constexpr size_t kMaxVectors = 3000;  // a page has many figures, and a browser is slow with more
  const std::string svg = encode_page(page, ImageFormat::svg, kMaxVectors);
  return "<figure>" + svg.substr(svg.find("<svg")) + "</figure>\n";
}

}  // namespace

ReportPage::ReportPage(const Subject& given, Theme theme)
    : theme_(theme), report_(redacted_copy(given.report)) {
  if (given.against) against_ = given.against == &given.report ? report_ : redacted_copy(*given.against);
  const report::Report& report = *report_;
  const Subject subject{report, given.selection, against_.get(), given.baseline, nullptr, given.names};
  const std::vector<size_t> launches = full_launches(subject);
  title_ = "Warpglass: " + (report.kernels.size() == 1 ? shortened(report.kernels[0].name, 120)
                                                       : report::counted(report.kernels.size(), "launch"));
  std::string origin = report::device_label(report.device) + " · " + name_of(report.origin);
  if (subject.against)
    origin += fmt::format(", compared with {} · {}", report::device_label(subject.against->device),
                          subject.against->origin);
  if (launches.size() < report.kernels.size())
    origin += fmt::format(" · {} of the launches are shown in full", launches.size());
  contents_ = "<p class='note'>" + html::escaped(origin) + "</p><nav>";
  if (report.kernels.size() > 1) {
    parts_.push_back({"<h2>All launches</h2>"});
    parts_.push_back({"", make_figure(figure_kind_named("launches"), subject)});
    add_table("", all_launches_table(report));
    if (subject.against)
      parts_.push_back({"", make_figure(figure_kind_named("compare"), subject, {{"show", "launches"}})});
  }
  for (const size_t launch : launches) {
    Subject whole = subject;
    whole.selection = {launch};
    add_launch(whole);
  }
  contents_ += "</nav>\n";
}

void ReportPage::add_heading(const Subject& subject, const std::string& title) {
  const std::string id = fmt::format("launch-{}-{}", subject.selection.kernel + 1, lower_case(title));
  contents_ += fmt::format("<a href='#{}'>{}</a> ", id, title);
  parts_.push_back({fmt::format("<h3 id='{}'>{}</h3>\n", id, title)});
}

void ReportPage::add_table(const std::string& title, const Table& table) {
  parts_.push_back(
      {fmt::format("{}<div class='wide'>{}</div>\n",
                   title.empty() ? "" : "<h4>" + html::escaped(title) + "</h4>", table_html(table))});
}

void ReportPage::add_figures(const Subject& subject, const FigureKind& kind) {
  const std::vector<Choices> variants = variants_of(kind, subject);
  if (variants.empty()) return;
  add_heading(subject, kind.label);
  for (const Choices& choices : variants) {
    Figure figure = make_figure(kind, subject, choices);
    const bool is_absent = figure.remarks.empty() && figure.rows.size() == 1 &&
                           figure.rows[0].panels.size() == 1 && !figure.rows[0].panels[0].absence.empty();
    if (!is_absent) {
      parts_.push_back({"", std::move(figure)});
      continue;
    }
    const std::string why = "<p class='note'>" + html::escaped(figure.rows[0].panels[0].absence) + "</p>";
    if (parts_.back().markup != why) parts_.push_back({why});
  }
  for (const auto& [label, describe] : kind.pages.tables) {
    if (const Table table = describe(subject); table.rows() > 0) add_table(label, table);
  }
}

void ReportPage::add_launch(const Subject& subject) {
  const size_t launch = subject.selection.kernel;
  contents_ += "<p>";
  if (subject.report.kernels.size() > 1) {
    const std::string label = html::escaped(launch_label(subject.report, launch));
    contents_ += "<b>" + label + "</b> &nbsp; ";
    parts_.push_back({"<h2>" + label + "</h2>"});
  }
  add_heading(subject, "Summary");
  parts_.push_back({html::in_theme(summary_html(subject), theme_)});
  if (std::string source = source_html(subject); !source.empty()) {
    add_heading(subject, "Source");
    parts_.push_back({std::move(source)});
  }
  for (const FigureKind& kind : figure_kinds()) add_figures(subject, kind);
  for (const auto& [title, describe] :
       {std::pair{"Lines", &lines_table}, {"Buffers", &buffers_table}, {"Counters", &counters_table}}) {
    add_heading(subject, title);
    add_table("", describe(subject));
  }
  contents_ += "</p>";
}

bool ReportPage::lay_out_next() {
  while (laid_out_ < parts_.size() && !parts_[laid_out_].figure) ++laid_out_;
  if (laid_out_ == parts_.size()) return false;
  Part& part = parts_[laid_out_++];
  part.page = lay_out_page(*std::exchange(part.figure, {}), {.theme = theme_});
  return true;
}

std::string ReportPage::markup() const {
  const auto shade = [&](Colour value) { return css(themed(value, theme_)); };
  std::string page = fmt::format(
      kPageTemplate, fmt::arg("title", html::escaped(title_)), fmt::arg("paper", shade(colour::kPaper)),
      fmt::arg("panel", shade(colour::kPanel)), fmt::arg("rule", shade(colour::kRule)),
      fmt::arg("faint", shade(colour::kFaintInk)), fmt::arg("ink", shade(colour::kInk)),
      fmt::arg("accent", shade(colour::kBlue)), fmt::arg("waste", shade(colour::kOrange)),
      fmt::arg("better", shade(ink_of(Verdict::better))), fmt::arg("worse", shade(ink_of(Verdict::worse))));
  page += contents_;
  for (const Part& part : parts_) {
    const std::string more = part.markup + (part.page ? inline_svg(*part.page) : "");
    if (page.size() + more.size() > kMaxPageBytes) {
      page += fmt::format("<p><b>The rest is omitted, to keep this page within {}.</b></p>",
                          report::readable_bytes(kMaxPageBytes));
      break;
    }
    page += more;
  }
  return qt_text(page + "</body></html>\n").toStdString();  // a report's text may be any bytes
}

}  // namespace warpglass::views
