#include "views/figures/pages/what_ifs.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/figures/pages/html.h"

namespace warpglass::views {
namespace {

constexpr size_t kMaxListed = 16;

std::string change_text(const report::Gain& gain) {
  std::string label(report::term_of(gain.counter).label);
  if (label == gain.counter) label = report::readable_name(label);
  const auto text_of = [](double value) {
    return value < 100 ? fmt::format("{:.3g}", value) : report::readable_count(value);
  };
  std::string text = fmt::format("{} {} → {}", label, text_of(gain.before), text_of(gain.after));
  if (gain.before <= 0 || gain.after == gain.before) return text;
  return fmt::format("{} ({:+.0f}%)", text, 100 * (gain.after / gain.before - 1));
}

std::string bar_markup(double share, Colour fill) {
  constexpr int kFullPixels = 160;
  if (share <= 0) return {};
  return fmt::format(
      "<table cellspacing='0' cellpadding='0'><tr><td width='{}' bgcolor='{}' "
      "style='font-size:8px'>&nbsp;</td></tr></table>",
      2 + static_cast<int>(kFullPixels * std::min(share, 1.0)), css(fill));
}

std::string fields_markup(const std::vector<report::RecordField>& fields) {
  const auto heat_of = [](const report::RecordField& field) { return field.loads_pct + field.stores_pct; };
  const auto share = [](double pct) { return pct > 0 ? report::readable_percent(pct) : html::faint("–"); };
  double hottest = 0;
  for (const report::RecordField& field : fields) hottest = std::max(hottest, heat_of(field));
  html::Grid grid("<>>><", {"Field's bytes", "Size", "Loads", "Stores", "Share of all accesses"});
  for (size_t i = 0; i < std::min(fields.size(), kMaxListed); ++i) {
    const report::RecordField& field = fields[i];
    grid.add({fmt::format("{} to {}", field.offset, field.offset + field.bytes - 1),
              std::to_string(field.bytes), share(field.loads_pct), share(field.stores_pct),
              heat_of(field) > 0 ? bar_markup(heat_of(field) / hottest, colour::kOrange)
                                 : html::faint("not seen")});
  }
  return grid.markup(fields.size(), "field");
}

std::string groups_markup(const std::vector<report::TagGroup>& groups) {
  double maximum = 1;
  for (const report::TagGroup& group : groups)
    maximum = std::max(maximum, static_cast<double>(group.threads));
  html::Grid grid("<><", {"Tag", "Threads", ""});
  for (size_t i = 0; i < std::min(groups.size(), kMaxListed); ++i) {
    const report::TagGroup& group = groups[i];
    grid.add({group.tag ? std::to_string(*group.tag) : "none", report::with_commas(group.threads),
              bar_markup(static_cast<double>(group.threads) / maximum, colour::kBlue)});
  }
  return grid.markup(groups.size(), "group");
}

}  // namespace

std::string offer_markup(const report::Kernel& kernel, size_t finding) {
  const report::Finding& found = (*kernel.findings)[finding];
  if (!found.what_if) return {};
  std::string markup = fmt::format(
      "<br><b>{}</b>", html::defined(html::link(html::kTryLink, finding, "Try " + *found.what_if),
                                     "Predict this change without editing the source, and compare."));
  if (found.gain) markup += " &nbsp; " + html::faint("Estimate: ") + html::escaped(change_text(*found.gain));
  return markup;
}

std::string what_ifs_part(const report::Kernel& kernel) {
  if (!kernel.what_ifs) return {};
  std::string markup;
  for (const report::WhatIf& what_if : *kernel.what_ifs) {
    std::string text = fmt::format("<b>What if</b> &nbsp; {}<br>{}", html::code(what_if.spec),
                                   html::escaped(what_if.description));
    for (const report::Gain& effect : what_if.effects.value_or(std::vector<report::Gain>{}))
      text += "<br>" + html::escaped(change_text(effect));
    if (what_if.fields) text += fields_markup(*what_if.fields);
    if (what_if.groups) text += groups_markup(*what_if.groups);
    markup += html::card(colour::kBlue, text);
  }
  return markup;
}

std::string divergence_part(const report::Kernel& kernel) {
  const auto parted = [&](size_t line) {
    return report::value_of(kernel.lines[line].counters, report::counter::kDivergentBranches).value_or(0);
  };
  std::vector<size_t> lines;
  for (size_t line = 0; line < kernel.lines.size(); ++line) {
    if (parted(line) > 0) lines.push_back(line);
  }
  const std::string title = html::heading("Divergence by branch");
  if (lines.empty()) {
    const bool is_reordered =
        kernel.what_ifs && std::ranges::any_of(*kernel.what_ifs, [](const report::WhatIf& one) {
          return one.groups.has_value();
        });
    return is_reordered ? title + "<p style='margin:2px'>No branch diverges.</p>" : "";
  }
  std::ranges::stable_sort(lines, std::greater{}, parted);
  html::Grid grid("<><<", {"Branch", "Times a warp parted", "", ""});
  for (size_t i = 0; i < std::min(lines.size(), kMaxListed); ++i) {
    const report::Line& line = kernel.lines[lines[i]];
    grid.add({html::link(html::kLineLink, lines[i], report::readable_location(line.file, line.line)),
              report::readable_count(parted(lines[i])),
              bar_markup(parted(lines[i]) / parted(lines[0]), colour::kPurple),
              html::code(report::source_text(line))});
  }
  return title + grid.markup(lines.size(), "line");
}

}  // namespace warpglass::views
