#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "views/selection/selection.h"

namespace warpglass::views {

struct Cell {
  std::string text;
  std::optional<double> value;  ///< What it sorts by, if not by its text.
  std::string tooltip;
  double bar = 0;                   ///< The share of the cell's width that a bar fills.
  double bar_waste = 0;             ///< The share, at the bar's end, that is marked as waste.
  std::optional<double> exact;      ///< The number that its text rounds, in base units.
  Verdict verdict = Verdict::none;  ///< Of its own text, where that is a change.
  Change change;                    ///< Shown below its text.

  bool operator==(const Cell&) const = default;
};

struct Column {
  enum class Kind { name, code, number, bar };

  std::string title;
  std::string definition;
  Kind kind = Kind::number;
  std::vector<Cell> cells;

  bool is_numeric() const { return kind == Kind::number || kind == Kind::bar; }
  bool has_changes() const {
    return std::ranges::any_of(cells, [](const Cell& cell) { return !cell.change.text.empty(); });
  }
  bool operator==(const Column&) const = default;
};

/// How a row relates to the selection.
struct TableRow {
  Pick pick;  ///< What choosing it selects.
  bool is_related = false;
  bool is_gone = false;  ///< Only the other report has it.
  double rank = 0;       ///< Until the user sorts, higher ranks come first.

  bool operator==(const TableRow&) const = default;
};

/// Columns of one length, as plain text.
struct Table {
  std::vector<Column> columns;
  std::string note;                  ///< What was left out, or why the table is empty.
  std::vector<TableRow> about_rows;  ///< One for each row, or none.

  size_t rows() const { return columns.empty() ? 0 : columns.front().cells.size(); }
  TableRow row(size_t index) const { return index < about_rows.size() ? about_rows[index] : TableRow{}; }

  std::vector<size_t> natural_order() const {
    std::vector<size_t> order(rows());
    std::iota(order.begin(), order.end(), 0);
    if (about_rows.size() == order.size())
      std::ranges::stable_sort(order, std::greater{}, [&](size_t index) { return about_rows[index].rank; });
    return order;
  }

  bool operator==(const Table&) const = default;
};

using DescribeTable = Table (*)(const Subject&);

/// It starts with a row for each of Kernel::lines, in that order.
Table lines_table(const Subject& subject);
Table buffers_table(const Subject& subject);
Table counters_table(const Subject& subject);

}  // namespace warpglass::views
