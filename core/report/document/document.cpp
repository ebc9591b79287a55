#include "core/report/document/document.h"

#include <algorithm>

namespace warpglass::report::document {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

Text::Text(Span span) {
  if (!span.text.empty() || span.bar > 0) spans.push_back(std::move(span));
}

Text& Text::operator+=(const Text& more) {
  spans.insert(spans.end(), more.spans.begin(), more.spans.end());
  return *this;
}

Text faint(std::string_view text) { return Span{std::string(text), Style::faint}; }
Text strong(std::string_view text) { return Span{std::string(text), Style::strong}; }
Text code(std::string_view text) { return Span{std::string(text), Style::code}; }
Text bar(double share, Accent accent) { return Span{.accent = accent, .bar = std::min(share, 1.0)}; }

Text defined(Text text, std::string_view definition) {
  for (Span& span : text.spans) span.definition = definition;
  return text;
}

Text linked(Text text, Link link) {
  for (Span& span : text.spans) span.link = link;
  return text;
}

Text change_text(const Change& change) {
  if (change.verdict == Verdict::none) return faint(change.text);
  return Span{change.in_words(), Style::strong,
              change.verdict == Verdict::better ? Accent::blue : Accent::vermilion};
}

void Table::add(std::vector<Text> row) {
  row.resize(alignments.size());
  rows.push_back(std::move(row));
}

Table&& Table::out_of(uint64_t total, std::string noun) {
  omitted = {total - rows.size(), std::move(noun)};
  return std::move(*this);
}

Table Table::compacted() const {
  Table shown("");
  shown.rows.resize(rows.size());
  for (size_t column = 0; column < alignments.size(); ++column) {
    if (std::ranges::all_of(rows, [&](const auto& row) { return row[column].empty(); })) continue;
    shown.alignments += alignments[column];
    if (!titles.empty()) shown.titles.push_back(titles[column]);
    const Text blank = alignments[column] == '>' && !titles.empty() ? faint("–") : Text();
    for (size_t i = 0; i < rows.size(); ++i)
      shown.rows[i].push_back(rows[i][column].empty() ? blank : rows[i][column]);
  }
  return shown;
}

Notice notice(Accent accent, const std::string& label, const Text& text) {
  return {accent, strong(label + ": ") + text};
}

size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string clipped(std::string_view text, size_t width) {
  if (width_of(text) <= width) return std::string(text);
  size_t end = 0;
  for (size_t seen = 0; !starts_character(text[end]) || ++seen < width;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

}  // namespace warpglass::report::document
