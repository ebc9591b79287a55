#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// Text as one cell on one line, quoted where it must be, that no spreadsheet takes for a formula.
std::string csv_cell(std::string_view given);

/// With its line feed.
std::string csv_row(std::vector<std::string> cells);

}  // namespace warpglass
