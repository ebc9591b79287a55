#include "views/figures/pages/line_details.h"

#include <fmt/core.h>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_text.h"
#include "core/report/run_time.h"
#include "views/figures/pages/call_details.h"
#include "views/figures/pages/html.h"

namespace warpglass::views {
namespace {

using html::escaped;
using html::faint;

std::string row_of(Colour fill, const std::array<std::string, 5>& cells) {
  return fmt::format(
      "<tr bgcolor='{}'><td width='17%'>{}</td><td width='45%'>{}</td><td width='10%'>{}</td>"
      "<td width='10%' align='right'>{}</td><td width='16%' align='right'>{}</td></tr>",
      css(fill), cells[0], cells[1], cells[2], cells[3], cells[4]);
}

std::string titles_row() {
  const auto title = [](std::string_view text, std::string_view definition) {
    return html::defined(faint(text), definition);
  };
  return row_of(
      colour::kPaper,
      {title("Instruction", "Its memory space and operation, and the bytes that each lane moves."),
       title("Address", "In bytes. A stride is the step to the next lane, loop iteration or block."),
       title("Pattern", "How the addresses of a warp's lanes are arranged in memory."),
       title("Requests", "One per warp that executes the instruction."),
       title("Per request",
             "The mean number of 32-byte sectors or shared-memory wavefronts, and the ideal.")});
}

std::string strides_markup(const report::Access& access) {
  std::string markup;
  const auto add = [&](std::string_view between, const std::string& stride) {
    if (!stride.empty()) markup += faint(between) + "&nbsp;" + html::code(stride) + " &nbsp; ";
  };
  add("lane", access.lane_stride);
  add("iteration", access.iteration_stride);
  add("block", access.block_stride);
  return markup.empty() ? markup : "<br>" + faint("Stride in bytes: ") + markup;
}

std::string access_row(const report::Access& access, const Subject& subject) {
  const auto each = [&](uint64_t total) {
    return report::readable_count(report::per_request(access, total));
  };
  const bool is_wasteful = access.actual > access.ideal;
  const std::string instruction =
      fmt::format("<b>{}</b><br>{}", fmt::format("{} {}", access.space, access.operation),
                  faint(fmt::format("{} B, PTX line {}", access.width, access.ptx_line)));
  std::string address = html::code(access.expression.empty() ? access.buffer : access.expression);
  bool is_chosen = false;
  if (const auto buffer = find_buffer(subject.kernel(), access.buffer);
      buffer && access.space == report::Space::global) {
    address += faint(" in ") + html::link(html::kBufferLink, *buffer, access.buffer);
    is_chosen = *buffer == subject.selection.buffer.value_or(SIZE_MAX);
  }
  if (const std::string caller = caller_markup(subject.kernel(), access.call_stack); !caller.empty())
    address += faint(", ") + caller;
  address += strides_markup(access);
  const std::string cost =
      fmt::format("<b style='color:{}'>{}</b> {}<br>{}", css(is_wasteful ? colour::kVermilion : colour::kInk),
                  each(access.actual),
                  std::string(access.space == report::Space::shared ? "wavefront" : "sector") +
                      (access.actual == access.requests ? "" : "s"),
                  faint("ideal " + each(access.ideal)));
  return row_of(is_chosen ? blend(colour::kPaper, colour::kOrange, 0.16) : colour::kPanel,
                {instruction, address, escaped(access.pattern), report::with_commas(access.requests), cost});
}

}  // namespace

std::string line_details_page(const Subject& subject) {
  const std::optional<size_t> focused = focused_line(subject.kernel(), subject.selection);
  if (!focused) return faint("Choose a line to see its memory instructions.");
  const report::Line& line = subject.kernel().lines[*focused];
  std::string markup =
      chosen_call_markup(subject) +
      fmt::format("<p style='margin:0'><b>{}</b> &nbsp; {}{}</p>",
                  html::defined(escaped(report::readable_location(line.file, line.line)), line.file),
                  html::code(report::source_text(line)),
                  subject.selection.line ? "" : " &nbsp; " + faint("(the worst line; choose another above)"));
  if (const auto share = report::time_share(subject.kernel(), line); share > 0.0 && line.stalls) {
    markup += fmt::format(
        "<p style='margin:4px 0'>{} {}</p>",
        html::defined(
            fmt::format("<b>{} of the time.</b>", escaped(report::rounded_percent(100 * share.value_or(0)))),
            report::kTimeShareDefinition),
        faint("Of that, " + report::stalls_text(*line.stalls) + "."));
  }
  if (line.data_dependent) {
    markup += html::card(
        colour::kPurple,
        "Loaded values decide this line's addresses or branches, so its values hold for this data only.");
  }
  if (!subject.selection.call) markup += callers_markup(subject, line);
  if (line.accesses.empty())
    return markup + "<p>" + faint("The report lists no memory instruction on this line.") + "</p>";

  markup += "<table width='100%' cellspacing='2' cellpadding='5' style='margin-top:4px'>" + titles_row();
  for (const report::Access& access : line.accesses) markup += access_row(access, subject);
  markup += "</table>";
  if (line.accesses_cut > 0) {
    markup +=
        "<p>" + faint(report::counted(line.accesses_cut, "cheaper instruction") + " not shown.") + "</p>";
  }
  return markup;
}

}  // namespace warpglass::views
