#include "app/cli/what_if_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/layout.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

constexpr size_t kMaxWhatIfRows = 12;

std::string change_of(const report::Gain& gain) {
  static const std::map<std::string, std::string> labels{
      {report::counter::kGlobalSectors, "global sectors"},
      {report::counter::kWavefronts, "wavefronts"},
      {report::counter::kActiveLanes, "active lanes"},
      {"warps_of_mixed_tags", "Warps of mixed tags"},
      {"sectors_per_word_request", "Sectors of a request for one word a thread"}};
  const auto text_of = [](double value) {
    return value < 100 ? fmt::format("{:.3g}", value) : report::readable_count(value);
  };
  return fmt::format("{} go from {} to {}",
                     labels.contains(gain.counter) ? labels.at(gain.counter) : gain.counter,
                     text_of(gain.before), text_of(gain.after));
}

std::string fields_of(const std::vector<report::RecordField>& fields) {
  Table table("<>>><");
  table.add({"bytes", "size", "loads", "stores", ""});
  const auto share = [](double pct) { return pct > 0 ? report::readable_percent(pct) : "-"; };
  for (const report::RecordField& field : fields) {
    if (table.rows() > kMaxWhatIfRows) break;
    const double heat = field.loads_pct + field.stores_pct;
    table.add({fmt::format("{} to {}", field.offset, field.offset + field.bytes - 1),
               std::to_string(field.bytes), share(field.loads_pct), share(field.stores_pct),
               heat > 0 ? std::string(1 + static_cast<size_t>(std::min(heat, 100.0) / 4), '#') : "not seen"});
  }
  return table.text() + left_out(fields.size() + 1 - table.rows(), "field");
}

std::string groups_of(const std::vector<report::TagGroup>& groups) {
  Table table(">>");
  table.add({"tag", "threads"});
  for (const report::TagGroup& group : groups) {
    if (table.rows() > kMaxWhatIfRows) break;
    table.add({group.tag ? std::to_string(*group.tag) : "none", report::with_commas(group.threads)});
  }
  return table.text() + left_out(groups.size() + 1 - table.rows(), "group");
}

}  // namespace

std::string what_ifs_summary(const report::Kernel& kernel) {
  std::string text;
  for (const report::WhatIf& what_if : kernel.what_ifs.value_or(std::vector<report::WhatIf>{})) {
    text += fmt::format("\nWhat if {}\n{}", what_if.spec, wrapped("  ", what_if.description, 2));
    for (const report::Gain& effect : what_if.effects.value_or(std::vector<report::Gain>{}))
      text += wrapped("  ", change_of(effect) + ".", 2);
    if (what_if.fields) text += fields_of(*what_if.fields);
    if (what_if.groups) text += groups_of(*what_if.groups);
  }
  return text;
}

std::string offer_of(const report::Finding& finding) {
  return fmt::format("Try --what-if {}{}.", *finding.what_if,
                     finding.gain ? fmt::format(" (estimate: {})", change_of(*finding.gain)) : "");
}

std::string divergence_summary(const report::Kernel& kernel) {
  const auto is_reordering = [](const report::WhatIf& what_if) { return what_if.groups.has_value(); };
  const bool diverges = kernel.findings && std::ranges::count(*kernel.findings, report::Rule::divergence,
                                                              &report::Finding::rule) != 0;
  const bool is_reordered = kernel.what_ifs && std::ranges::any_of(*kernel.what_ifs, is_reordering);
  if (!diverges && !is_reordered) return "";
  const auto divergent = [](const report::Line* line) {
    return report::value_of(line->counters, report::counter::kDivergentBranches).value_or(0);
  };
  std::vector<const report::Line*> lines;
  for (const report::Line& line : kernel.lines) {
    if (divergent(&line) > 0) lines.push_back(&line);
  }
  if (lines.empty()) return "\nNo branch diverges.\n";
  std::ranges::stable_sort(lines, std::greater{}, divergent);
  Table table("<><");
  for (const report::Line* line : lines) {
    if (table.rows() == kMaxWhatIfRows) break;
    table.add({report::readable_location(line->file, line->line), report::readable_count(divergent(line)),
               std::string(report::source_text(*line))});
  }
  return fmt::format("\nBranches at which a warp's lanes parted\n{}{}", table.text(),
                     left_out(lines.size() - table.rows(), "line"));
}

}  // namespace warpglass::cli
