#include <fmt/core.h>

#include <algorithm>

#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {
namespace {

constexpr size_t kMaxWhatIfRows = 16;

Table fields_table(const std::vector<RecordField>& fields) {
  const auto accesses = [](const RecordField& field) { return field.loads_pct + field.stores_pct; };
  const auto share = [](double pct) { return pct > 0 ? readable_percent(pct) : ""; };
  double maximum = 0;
  for (const RecordField& field : fields) maximum = std::max(maximum, accesses(field));
  Table table("<>>><", {"Field (bytes)", "Size", "Loads", "Stores", "Share of accesses"});
  for (const RecordField& field : first_of(fields, kMaxWhatIfRows)) {
    table.add({fmt::format("{} to {}", field.offset, field.offset + field.bytes - 1),
               std::to_string(field.bytes), share(field.loads_pct), share(field.stores_pct),
               accesses(field) > 0 ? bar(accesses(field) / maximum, Accent::orange) : faint("not accessed")});
  }
  return table.out_of(fields.size(), "field");
}

Table groups_table(const std::vector<TagGroup>& groups) {
  double maximum = 1;
  for (const TagGroup& group : groups) maximum = std::max(maximum, static_cast<double>(group.threads));
  Table table("<><", {"Tag", "Threads", ""});
  for (const TagGroup& group : first_of(groups, kMaxWhatIfRows)) {
    table.add({group.tag ? std::to_string(*group.tag) : "none", with_commas(group.threads),
               bar(static_cast<double>(group.threads) / maximum, Accent::blue)});
  }
  return table.out_of(groups.size(), "group");
}

}  // namespace

std::string gain_text(const Gain& gain) {
  std::string_view label = term_of(gain.counter).label;
  if (gain.counter == "warps_of_mixed_tags") label = "Warps with mixed tags";
  if (gain.counter == "sectors_per_word_request") label = "Sectors per request for one word per thread";
  const auto readable = gain.counter == kDuration ? readable_duration : readable_count;
  std::string text = fmt::format("{} {} → {}", label, readable(gain.before), readable(gain.after));
  if (gain.before <= 0 || gain.after == gain.before) return text;
  return fmt::format("{} ({}{:.0f}%)", text, gain.after > gain.before ? "+" : "−",
                     100 * std::abs(gain.after / gain.before - 1));
}

void add_what_ifs(Document& document, const Context& context) {
  if (!context.kernel.what_ifs) return;
  for (const WhatIf& what_if : *context.kernel.what_ifs) {
    Notice change{Accent::blue, strong("What if ") + code(what_if.spec)};
    change.body.emplace_back(what_if.description);
    for (const Gain& effect : what_if.effects.value_or(std::vector<Gain>{}))
      change.body.emplace_back(gain_text(effect));
    if (what_if.fields) change.body.emplace_back(fields_table(*what_if.fields));
    if (what_if.groups) change.body.emplace_back(groups_table(*what_if.groups));
    append(document, std::move(change));
  }
}

}  // namespace warpglass::report::document
