#include "app/cli/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

}  // namespace

std::string clipped(std::string_view text, size_t width) {
  if (width_of(text) <= width) return std::string(text);
  size_t end = 0;
  for (size_t seen = 0; !starts_character(text[end]) || ++seen < width;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

std::string left_out(uint64_t count, std::string_view noun) {
  if (count == 0) return "";
  return fmt::format("  and {}; see --json\n", report::counted(count, fmt::format("more {}", noun)));
}

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) {
    cell = printable(cell);
    std::ranges::replace(cell, '\n', ' ');
  }
  row.resize(alignments_.size());
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line.append("  ").append(alignments_[i] == '<' ? row[i] + padding : padding + row[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text.append(clipped(line, kPageWidth)).push_back('\n');
  }
  return text;
}

std::string wrapped(std::string_view lead, std::string_view text, size_t indent) {
  std::string result;
  std::string line(lead);
  const auto end_line = [&] {
    result.append(line).push_back('\n');
    line.assign(indent, ' ');
  };
  for (const std::string& paragraph : split(printable(text), '\n')) {
    bool has_words = false;
    for (const std::string& word : split(paragraph, ' ')) {
      if (has_words && width_of(line) + 1 + width_of(word) > kPageWidth) {
        end_line();
      } else if (has_words) {
        line += ' ';
      }
      line += word;
      has_words = true;
    }
    end_line();
  }
  return result;
}

}  // namespace warpglass::cli
