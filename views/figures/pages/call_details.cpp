#include "views/figures/pages/call_details.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/calls.h"
#include "core/report/derived.h"
#include "core/report/document/call_text.h"
#include "core/report/document/readable.h"
#include "core/report/run_time.h"
#include "views/figures/pages/html.h"

namespace warpglass::views {
namespace {

std::string call_link(const report::Kernel& kernel, const report::Frame& frame) {
  const std::string text = report::readable_location(frame.file, frame.line);
  const auto call = report::find_call(kernel, frame.file, frame.line);
  return call ? html::link(html::kCallLink, *call, text) : html::escaped(text);
}

std::string part_row(const report::Kernel& kernel, const std::string& lead, const report::Frame& place,
                     const report::CalledLine& part) {
  const std::optional<double> share = report::time_share(kernel, part);
  const auto bytes = [](uint64_t count) {
    return count == 0 ? "" : report::readable_bytes(static_cast<double>(count));
  };
  return fmt::format(
      "<tr bgcolor='{}'><td style='white-space:pre'>{}</td><td align='right'>{}</td>"
      "<td align='right' style='white-space:pre'>{}</td><td align='right' style='white-space:pre; "
      "color:{}'>{}</td>"
      "<td width='60%'>{}</td></tr>",
      css(colour::kPanel), lead, share ? html::escaped(report::rounded_percent(100 * *share)) : "",
      bytes(part.cost_bytes), css(colour::kVermilion), bytes(part.excess_bytes),
      html::code(report::source_at(kernel, place.file, place.line)));
}

std::string parts_table(std::string_view title, const std::string& rows) {
  return fmt::format(
      "<table width='100%' cellspacing='2' cellpadding='3' style='margin:4px 0'><tr><td "
      "style='white-space:pre'>{}</td>"
      "<td align='right'>{}</td><td align='right'>{}</td><td align='right'>{}</td><td></td></tr>{}</table>",
      html::faint(title), html::faint("Time"), html::faint("Cost"), html::faint("Excess"), rows);
}

}  // namespace

std::string chosen_call_markup(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const std::optional<report::Frame>& chosen = subject.selection.call;
  const auto index = chosen ? report::find_call(kernel, chosen->file, chosen->line) : std::nullopt;
  if (!index) return {};
  const report::CallSite& call = (*kernel.call_sites)[*index];
  const std::optional<double> share = report::time_share(kernel, call);
  std::string markup = fmt::format(
      "<p style='margin:0'><b>{}</b> &nbsp; {}</p><p style='margin:4px 0'>{}</p>",
      html::escaped(report::readable_location(call.file, call.line)),
      html::code(report::source_at(kernel, call.file, call.line)),
      html::faint(fmt::format("With all that it calls: {}{} of traffic.",
                              share ? report::rounded_percent(100 * *share) + " of the time, and " : "",
                              report::readable_bytes(report::cost_bytes(call.counters)))));
  std::string rows;
  for (const report::CalledLine& inside : call.inside) {
    const auto line = report::find_line(kernel, inside.file, inside.line);
    const std::string text = report::frame_text(inside);
    if (line) rows += part_row(kernel, html::link(html::kLineLink, *line, text), inside, inside);
  }
  return markup + (rows.empty() ? "" : parts_table("Spent in", rows));
}

std::string callers_markup(const Subject& subject, const report::Line& line) {
  constexpr size_t kMaxCallers = 6;
  const report::Kernel& kernel = subject.kernel();
  if (!kernel.call_sites) return {};
  const auto is_here = [&](const auto& one) { return one.line == line.line && one.file == line.file; };
  std::vector<std::pair<const report::CallSite*, const report::CalledLine*>> callers;
  for (const report::CallSite& call : *kernel.call_sites) {
    const auto part = std::ranges::find_if(call.inside, is_here);
    if (part != call.inside.end() && !is_here(call)) callers.emplace_back(&call, &*part);
  }
  std::ranges::stable_sort(callers, std::greater{}, [](const auto& one) {
    return std::pair(one.second->warp_cycles, one.second->cost_bytes);
  });
  callers.resize(std::min(callers.size(), kMaxCallers));
  std::string rows;
  for (const auto& [call, part] : callers) {
    const report::Frame place{call->file, call->line};
    rows += part_row(kernel, call_link(kernel, place), place, *part);
  }
  return rows.empty() ? "" : parts_table("Reached through", rows);
}

std::string caller_markup(const report::Kernel& kernel, const std::optional<report::CallStack>& stack) {
  const std::optional<report::Frame> call = report::blamed_call(stack);
  return call ? html::defined(html::faint("called from "), report::stack_text(*stack)) +
                    call_link(kernel, *call)
              : "";
}

}  // namespace warpglass::views
