#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"
#include "core/report/document/time_text.h"
#include "core/report/run_time.h"

namespace warpglass::report::document {
namespace {

Text finding_title(const Context& context, const Finding& finding, size_t index) {
  const Place place{finding.file, finding.line, finding.call_stack};
  Text title;
  const auto line = find_line(context.kernel, finding.file, finding.line);
  if (line && std::ranges::count(context.selected_lines, *line) > 0)
    title = defined(strong("▶ "), "This finding's line is in the selection.");
  title += strong(readable_name(finding.rule));
  if (finding.line != 0)
    title += " at " + place_text(context.kernel, place, Link{Link::Target::finding, index});
  if (const std::string saving = saving_text(context.kernel, finding); !saving.empty()) {
    title += defined(": a fix " + saving, "Findings are ranked by the predicted time that a fix would save.");
  } else if (finding.wasted_bytes != 0) {
    title += defined(", wasting " + readable_bytes(static_cast<double>(finding.wasted_bytes)),
                     "The traffic that a fix would remove.");
  }
  return title + source_after("  ", context, place);
}

Text what_if_offer(const Context& context, const Finding& finding, size_t index) {
  const Text action = strong((context.is_page() ? "Try " : "Try --what-if ") + *finding.what_if);
  const Text offer = defined(linked(action, {Link::Target::what_if, index}),
                             "Predict this change without editing the source, and compare the results.");
  return finding.gain ? offer + faint("  Estimate: ") + gain_text(*finding.gain) : offer;
}

Text hazard_access_text(const Context& context, const HazardAccess& access) {
  const Place place{access.file, access.line, access.call_stack};
  const Text location = place_text(context.kernel, place);
  const Text frames = frames_text(context.kernel, place);
  return location + (location.empty() ? "" : ": ") + thread_name(context.kernel, access.thread) + " " +
         access.action + "." + source_after("\n", context, place) + (frames.empty() ? "" : "\n") + frames;
}

void add_hazard_details(Notice& item, const Context& context, const Finding& finding) {
  constexpr size_t kMaxAccesses = 8;
  item.accent = Accent::vermilion;
  if (finding.accesses) {
    Table table("><");
    for (const HazardAccess& access : first_of(*finding.accesses, kMaxAccesses))
      table.add({"•", hazard_access_text(context, access)});
    item.body.emplace_back(table.out_of(finding.accesses->size(), "operation"));
  }
  if (!finding.advice.empty()) item.body.emplace_back(strong("To fix: ") + finding.advice);
}

void add_waste_details(Notice& item, const Context& context, const Finding& finding) {
  Text frames = frames_text(context.kernel, {finding.file, finding.line, finding.call_stack});
  if (!frames.empty()) item.body.emplace_back(std::move(frames));
  if (!finding.advice.empty()) item.body.emplace_back(faint(finding.advice));
}

Text no_findings_text(const Kernel& kernel) {
  if (is_at_roofline(kernel)) {
    return strong("No findings: the kernel is at its roofline.") +
           (" With " + limit_text(kernel) + ", only less work for that unit can make it much faster.");
  }
  return strong("No findings.") + (kernel.timing
                                       ? " No rule found a change that would save enough time to report."
                                       : " No rule found enough wasted traffic to report.");
}

}  // namespace

void add_findings(Document& document, const Context& context) {
  const Kernel& kernel = context.kernel;
  if (!kernel.findings) return;
  if (kernel.findings->empty()) {
    if (kernel.status == Status::completed) append(document, Notice{Accent::green, no_findings_text(kernel)});
    return;
  }
  append(document, heading_for(kernel, "findings", "Findings"));
  size_t shown = 0;
  for (const Finding& finding : first_of(*kernel.findings, context.is_page() ? 50 : 5)) {
    Notice item{
        .accent = Accent::orange, .title = finding_title(context, finding, shown), .number = shown + 1};
    item.body.emplace_back(finding.message);
    (is_hazard(finding.rule) ? add_hazard_details : add_waste_details)(item, context, finding);
    if (finding.what_if) item.body.emplace_back(what_if_offer(context, finding, shown));
    append(document, std::move(item));
    ++shown;
  }
  append(document, Omitted{kernel.findings->size() - shown, "finding"});
}

}  // namespace warpglass::report::document
