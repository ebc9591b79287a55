#include "views/figures/pages/table_parts.h"

#include <fmt/core.h>

namespace warpglass::views {

Cell number_cell(report::CounterTerm::Unit unit, std::optional<double> value) {
  using enum report::CounterTerm::Unit;
  if (!value) return {.value = -1};
  Cell cell{.text = report::readable_value(unit, *value), .value = value, .exact = value};
  if (unit == count && *value >= 1000) cell.tooltip = cell.text;
  if (unit == count) cell.text = report::readable_count(*value);
  if (unit == bytes) cell.tooltip = report::readable_value(count, *value) + " bytes";
  if (unit == ratio) cell.text += "×";
  return cell;
}

Cell nonzero_cell(report::CounterTerm::Unit unit, std::optional<double> value) {
  return value == 0.0 ? Cell{.value = 0, .exact = 0} : number_cell(unit, value);
}

Cell with_change(Cell own, const Cell& other, const Counterpart& counterpart, report::CounterTerm::Unit unit,
                 Aim aim) {
  if (!own.exact || !other.exact || (own.text.empty() && other.text.empty())) return own;
  if (own.text.empty()) own.text.push_back('0');
  own.change = counterpart.change(own.exact, other.exact, unit, aim);
  own.tooltip +=
      fmt::format("{}{}: {}\nChange {}: {}", own.tooltip.empty() ? "" : "\n", counterpart.name(),
                  other.text.empty() ? "0" : other.text, counterpart.direction(), own.change.in_words());
  return own;
}

std::string changes_note(const std::optional<Counterpart>& counterpart) {
  if (!counterpart) return {};
  return fmt::format("  Below each value is its change {}{}.", counterpart->direction(),
                     counterpart->has_verdicts() ? ": ✓ better, ✗ worse" : "");
}

}  // namespace warpglass::views
