#include "views/figures/pages/source_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/excerpt.h"
#include "core/report/run_time.h"
#include "views/figures/pages/html.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

struct ListedLine {
  std::string_view text;
  std::optional<size_t> entry;  ///< In Kernel::lines.
  std::optional<size_t> call;   ///< In Kernel::call_sites.
};

using ListedLines = std::map<uint32_t, ListedLine>;

/// Adds all of a short excerpt, and of a long one the lines near those that are listed.
void add_context(ListedLines& listed, std::string_view excerpt) {
  constexpr size_t kMaxWholeLines = 400;
  constexpr uint32_t kNear = 8;
  const std::vector<report::ExcerptRow> rows = report::excerpt_rows(excerpt);
  const ListedLines counted = listed;
  for (const auto& [number, line] : rows) {
    const auto near = counted.lower_bound(number - std::min(number, kNear));
    if (rows.size() <= kMaxWholeLines || (near != counted.end() && near->first <= number + kNear))
      listed[number].text = line;
  }
}

std::string cost_cells(const report::Counters& counters, double maximum, std::string_view mark) {
  const double cost = report::cost_bytes(counters);
  if (!(cost > 0)) return "<td></td><td></td>";
  const double excess = std::min(cost, report::excess_bytes(counters));
  return fmt::format(
      "<td class='number'>{}{}</td><td class='bar' title='{} excess'><i style='width:{:.1f}%'></i>"
      "<i class='waste' style='width:{:.1f}%'></i></td>",
      mark, report::readable_bytes(cost), report::readable_bytes(excess), 99 * (cost - excess) / maximum,
      99 * excess / maximum);
}

std::string time_cells(double share, double maximum, std::string_view mark) {
  if (share <= 0) return "<td></td><td></td>";
  return fmt::format("<td class='number'>{}{}</td><td class='bar'><i style='width:{:.1f}%'></i></td>", mark,
                     html::escaped(report::rounded_percent(100 * share)), 99 * share / maximum);
}

}  // namespace

std::string line_anchor(size_t launch, size_t line) {
  return fmt::format("launch-{}-line-{}", launch + 1, line);
}

std::string call_anchor(size_t launch, size_t call) {
  return fmt::format("launch-{}-call-{}", launch + 1, call);
}

std::string source_html(const Subject& subject) {
  constexpr size_t kMaxRows = 3000;
  constexpr size_t kMaxLineBytes = 400;
  const std::vector<report::Line>& lines = subject.kernel().lines;
  std::map<std::string_view, ListedLines> files;
  const bool shows_time = report::has_time_by_line(subject.kernel());
  const auto weight = [&](const auto& line) {
    return shows_time ? report::time_share(subject.kernel(), line).value_or(0)
                      : report::cost_bytes(line.counters);
  };
  double maximum = 0;
  const auto cells_of = [&](const auto& line, std::string_view mark) {
    return shows_time ? time_cells(weight(line), maximum, mark) : cost_cells(line.counters, maximum, mark);
  };
  for (size_t i = 0; i < lines.size(); ++i) {
    files[lines[i].file][lines[i].line] = {lines[i].text, i};
    maximum = std::max(maximum, weight(lines[i]));
  }
  const auto& calls = subject.kernel().call_sites;
  for (size_t i = 0; calls && i < calls->size(); ++i) {
    const report::CallSite& call = (*calls)[i];
    ListedLine& listed = files[call.file][call.line];
    listed = {call.text, listed.entry, i};
    maximum = std::max(maximum, weight(call));
  }
  if (const auto& listing = subject.report.listing) {
    for (const report::ListedFile& file : listing->files) {
      if (files.contains(file.file)) add_context(files[file.file], file.text);
    }
  }
  std::string markup;
  size_t rows = 0;
  for (const auto& [file, listed] : files) {
    if (rows >= kMaxRows) break;
    markup += fmt::format("<h4>{}</h4><div class='wide'><table class='source'>", html::escaped(file));
    uint32_t previous = listed.begin()->first - 1;
    for (const auto& [number, line] : listed) {
      if (++rows > kMaxRows) break;
      if (std::exchange(previous, number) != number - 1)
        markup += "<tr><td></td><td></td><td class='lineno'>⋮</td></tr>";
      markup += line.entry ? fmt::format("<tr id='{}'>", line_anchor(subject.selection.kernel, *line.entry))
                           : "<tr>";
      markup += line.call    ? cells_of((*calls)[*line.call], "Σ ")
                : line.entry ? cells_of(lines[*line.entry], "")
                             : "<td></td><td></td>";
      const std::string id =
          line.call ? fmt::format(" id='{}'", call_anchor(subject.selection.kernel, *line.call)) : "";
      markup += fmt::format("<td class='lineno'{}>{}</td><td class='code'>{}</td></tr>\n", id, number,
                            html::escaped(shortened(std::string(line.text), kMaxLineBytes)));
    }
    markup += "</table></div>";
  }
  if (markup.empty()) return markup;
  return markup +
         fmt::format(
             "<p class='note'>{}{}{}</p>",
             shows_time
                 ? "The bars show each line's share of the time. A wait for a load counts at the load's line."
                 : "A line's cost is traffic, not time: 32 bytes per sector and 128 per "
                   "shared-memory wavefront. The orange part is the excess over the ideal.",
             calls ? " Σ marks a call, with all that it calls." : "",
             rows >= kMaxRows ? " The listing ends after " + report::counted(kMaxRows, "line") + "." : "");
}

}  // namespace warpglass::views
