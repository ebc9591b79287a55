#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/pages/tables.h"

// Pieces that several tables use.
namespace warpglass::views {

Cell number_cell(report::CounterTerm::Unit unit, std::optional<double> value);

/// Blank for zero, so that a column with nothing to say is left out.
Cell nonzero_cell(report::CounterTerm::Unit unit, std::optional<double> value);

/// A cell with the change of its number below it, and the other report's number in its tooltip.
Cell with_change(Cell own, const Cell& other, const Counterpart& counterpart, report::CounterTerm::Unit unit,
                 Aim aim);

/// How to read those changes; empty if there is no counterpart.
std::string changes_note(const std::optional<Counterpart>& counterpart);

/// Adds a column with a cell for each item, unless every one of them is blank.
template <typename Item>
void add_column(Table& table, Column column, const std::vector<Item>& items, const auto& cell_of) {
  for (const Item& item : items) column.cells.push_back(cell_of(item));
  const auto is_blank = [](const Cell& cell) { return cell.text.empty(); };
  if (!std::ranges::all_of(column.cells, is_blank)) table.columns.push_back(std::move(column));
}

}  // namespace warpglass::views
