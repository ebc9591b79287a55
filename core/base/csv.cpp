#include "core/base/csv.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace warpglass {

std::string quoted_cell(std::string_view text) {
  std::string quoted(1, '"');
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

// A spreadsheet treats text that starts with = + - or @ as a formula, unless an apostrophe precedes it.
std::string csv_cell(std::string_view given) {
  std::string text = printable(given);
  std::ranges::replace(text, '\n', ' ');
  const std::string_view start = trimmed(text);
  if (start.find_first_of("=+-@") == 0 && !std::isfinite(parse_real(start).value_or(NAN)))
    text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return quoted_cell(text);
}

std::string csv_row(std::vector<std::string> cells) {
  std::ranges::transform(cells, cells.begin(), csv_cell);
  return joined(cells, ",") + '\n';
}

}  // namespace warpglass
