#pragma once

#include <string>
#include <vector>

#include "views/figures/pages/tables.h"

// A table outside its view.
namespace warpglass::views {

enum class Numbers { as_shown, exact };

/// A row of titles and then those rows, with tabs between cells, as a spreadsheet takes them. Exact numbers
/// have no unit or prefix. Text that a spreadsheet would read as a formula is escaped.
std::string table_tsv(const Table& table, const std::vector<size_t>& rows, Numbers numbers);

/// A `<table>` with no styles of its own, and its note. Cells have the classes "number" and "code", a change
/// has "change" and "better" or "worse".
std::string table_html(const Table& table, size_t max_rows = 500);

}  // namespace warpglass::views
