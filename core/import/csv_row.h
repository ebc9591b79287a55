#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpglass::ncu {

struct CsvRow {
  std::vector<std::string> cells;  ///< Trimmed.
  bool ends_in_quotes = false;

  /// Empty past the row's end.
  std::string_view at(size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// One line on its own, so that a stray quote in a program's output cannot swallow the table.
CsvRow split_row(std::string_view line, char separator);

}  // namespace warpglass::ncu
