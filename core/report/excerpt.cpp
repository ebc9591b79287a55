#include "core/report/excerpt.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/report/device_functions.h"

namespace warpglass::report {
namespace {

/// Where each line starts, and last where one more would.
std::vector<size_t> line_starts(std::string_view source) {
  std::vector<size_t> starts = {0};
  for (size_t at = 0; at < source.size();) {
    at = std::min(source.find('\n', at), source.size()) + 1;
    starts.push_back(at);
  }
  return starts;
}

/// A stored report has lost the bytes that are not UTF-8.
std::string ascii_of(std::string_view text) {
  std::string ascii(text);
  std::erase_if(ascii, [](unsigned char letter) { return letter > 0x7F; });
  return ascii;
}

}  // namespace

std::string device_excerpt(std::string_view source, const std::set<uint32_t>& lines) {
  const std::vector<size_t> starts = line_starts(source);
  const auto line_at = [&](size_t offset) -> uint32_t {
    return std::ranges::upper_bound(starts, offset) - starts.begin();
  };
  std::map<uint32_t, std::pair<size_t, size_t>> kept;
  const auto keep = [&](uint32_t line, const DeviceFunction& function) {
    auto& [begin, end] = kept.try_emplace(line, SIZE_MAX, 0).first->second;
    begin = std::min(begin, std::max(function.begin, starts[line - 1]));
    end = std::max(end, std::min(function.end, starts[line] - 1));
  };
  for (const DeviceFunction& function : find_device_functions(source)) {
    const uint32_t first = line_at(function.begin);
    const uint32_t last = line_at(function.end - 1);
    const auto from = lines.lower_bound(first);
    const auto to = lines.upper_bound(last);
    if (from == to) continue;
    if (function.is_certain) {
      for (uint32_t line = first; line <= last; ++line) keep(line, function);
    } else {
      std::for_each(from, to, [&](uint32_t line) { keep(line, function); });
    }
  }

  std::string excerpt;
  uint32_t written = 0;
  for (const auto& [line, bytes] : kept) {
    const size_t start = starts[line - 1];
    const size_t begin = trimmed(source.substr(start, bytes.first - start)).empty() ? start : bytes.first;
    excerpt.append(line - written - 1, '\n')
        .append(source.substr(begin, bytes.second - begin))
        .push_back('\n');
    written = line;
  }
  return excerpt;
}

bool is_excerpt_of(std::string_view excerpt, std::string_view source) {
  while (!excerpt.empty()) {
    if (ascii_of(take_line(source)).find(ascii_of(take_line(excerpt))) == std::string::npos) return false;
  }
  return true;
}

std::vector<ExcerptRow> excerpt_rows(std::string_view excerpt) {
  std::vector<ExcerptRow> rows;
  for (uint32_t line = 1; !excerpt.empty(); ++line) {
    const std::string_view text = take_line(excerpt);
    if (text.empty()) continue;
    if (!rows.empty() && rows.back().line + 2 == line) rows.push_back({line - 1});
    rows.push_back({line, text});
  }
  return rows;
}

}  // namespace warpglass::report
