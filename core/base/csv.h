#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// Encloses text in double quotes and doubles those inside it, as CSV and TSV do.
std::string quoted_cell(std::string_view text);

/// Formats text as one single-line cell, quoted if necessary, that spreadsheets do not treat as a formula.
std::string csv_cell(std::string_view given);

/// The row ends with a line feed.
std::string csv_row(std::vector<std::string> cells);

}  // namespace warpglass
