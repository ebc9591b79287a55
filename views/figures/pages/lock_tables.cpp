#include "views/figures/pages/lock_tables.h"

#include <fmt/core.h>

#include "core/report/calls.h"
#include "core/report/contention.h"
#include "core/report/derived.h"
#include "core/report/document/call_text.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/metrics.h"
#include "core/report/document/time_scale.h"
#include "views/figures/pages/table_parts.h"
#include "views/selection/absence.h"
#include "views/selection/calls.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using report::HotAddress;
using report::Lock;
using report::LockTable;

Cell count_cell(std::optional<double> count) { return number_cell(report::CounterTerm::Unit::count, count); }

template <typename Item>
Cell metric_cell(const report::Metric<Item>& metric, const Item& item, const report::Kernel& kernel) {
  return (metric.is_detail ? nonzero_cell : number_cell)(metric.unit, metric.shown_value(item, kernel));
}

/// Adds a column for each metric. Each row is an item and, if the other report has it, the same item there.
template <typename Item>
void add_metric_columns(Table& table, const report::Kernel& kernel,
                        std::span<const report::Metric<Item>> metrics,
                        const std::vector<std::pair<const Item*, const Item*>>& rows,
                        const std::optional<Counterpart>& counterpart) {
  for (const report::Metric<Item>& metric : metrics) {
    add_column(table, {metric.title, metric.definition}, rows, [&](const auto& row) {
      const Cell cell = metric_cell(metric, *row.first, kernel);
      return row.second ? with_change(cell, metric_cell(metric, *row.second, counterpart->kernel()),
                                      *counterpart, metric.unit, metric.aim)
                        : cell;
    });
  }
}

Cell location_cell(const report::Kernel& kernel, const std::string& file, uint32_t line) {
  if (file.empty()) return {};
  Cell cell{report::readable_location(file, line), line};
  if (const auto found = report::find_line(kernel, file, line))
    cell.tooltip = report::source_text(kernel.lines[*found]);
  return cell;
}

std::string absence_of(const Subject& subject, std::string_view part, std::string_view none_found) {
  if (subject.kernel().locks) return std::string(none_found);
  return why_absent(subject, part);
}

constexpr auto kNoLockFound =
    "No lock was found in this launch. The Hot addresses table lists the words that its atomics update.";

/// Makes each row select its lock, and marks those that take part in the selection.
void link_lock_rows(Table& table, const Subject& subject, const std::vector<const Lock*>& locks) {
  const report::Kernel& kernel = subject.kernel();
  const Selection& selection = subject.selection;
  const auto taken_in_time = [&](const Lock* lock) {
    return spans_acquired_in(*lock, selection.time).size();
  };
  const auto is_marked = [&](const Lock* lock) {
    return !selection.lock && is_lock_related(kernel, selection, *lock);
  };
  for (const Lock* lock : locks) {
    Pick pick = pick_at(kernel, lock->file, lock->line, lock->call_stack);
    pick.lock = lock - kernel.locks->data();
    table.about_rows.push_back({.pick = std::move(pick),
                                .is_related = selection.time ? taken_in_time(lock) > 0 : is_marked(lock),
                                .rank = selection.time          ? static_cast<double>(taken_in_time(lock))
                                        : lock->waiters.empty() ? 0.0
                                                                : 1.0});
  }
  if (selection.time) {
    add_column(table,
               {"Taken in\ntime range",
                "Acquisitions in the selected time range, among the spans that the report keeps."},
               locks, [&](const Lock* lock) { return count_cell(taken_in_time(lock)); });
  } else {
    add_column(table,
               {"Related", "Marks the locks in the selected buffer, or first taken at the selected line."},
               locks, [&](const Lock* lock) { return is_marked(lock) ? Cell{"●", 1} : Cell{.value = 0}; });
  }
}

}  // namespace

Table locks_table(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const std::vector<const Lock*> locks = report::most_contended(kernel);
  if (locks.empty()) return {.note = absence_of(subject, "locks", kNoLockFound)};
  auto counterpart = Counterpart::of(subject);
  const std::string unit = report::TimeScale(kernel).unit();
  if (counterpart &&
      (!counterpart->kernel().locks || report::TimeScale(counterpart->kernel()).unit() != unit))
    counterpart.reset();
  Table table{.note = fmt::format("Waits and holds are in {}.{}", unit, changes_note(counterpart))};
  if (kernel.locks_cut > 0)
    table.note += fmt::format("  {} not shown.", report::counted(kernel.locks_cut, "less contended lock"));
  add_column(table, {"Lock", "Its buffer or shared array, and its offset in bytes.", Column::Kind::name},
             locks, [&](const Lock* lock) {
               return Cell{report::lock_name(*lock), static_cast<double>(lock - kernel.locks->data())};
             });
  link_lock_rows(table, subject, locks);
  add_column(table, {"Line", "Where it was first acquired.", Column::Kind::name}, locks,
             [&](const Lock* lock) { return location_cell(kernel, lock->file, lock->line); });
  add_column(table, {"Called from", "The call that led to that line.", Column::Kind::name}, locks,
             [&](const Lock* lock) {
               const std::optional<report::Frame> call = report::blamed_call(lock->call_stack);
               if (!call) return Cell{};
               Cell cell = location_cell(kernel, call->file, call->line);
               cell.tooltip = report::stack_text(*lock->call_stack);
               return cell;
             });
  add_column(table,
             {"Kind", "CAS is compare-and-swap. A block owns a lock that is held across a barrier.",
              Column::Kind::name},
             locks, [](const Lock* lock) { return Cell{report::lock_kind(*lock)}; });
  std::vector<std::pair<const Lock*, const Lock*>> pairs;
  for (const Lock* lock : locks) {
    const auto other = counterpart ? find_lock(counterpart->kernel(), *lock) : std::nullopt;
    pairs.emplace_back(lock, other ? &(*counterpart->kernel().locks)[*other] : nullptr);
  }
  add_metric_columns(table, kernel, report::lock_metrics(), pairs, counterpart);
  return table;
}

Table lock_tables_table(const Subject& subject) {
  const std::vector<LockTable>& tables = subject.kernel().lock_tables;
  if (tables.empty()) return {.note = absence_of(subject, "lock tables", kNoLockFound)};
  const auto counterpart = Counterpart::of(subject);
  Table table{.note = "A row sums all the locks of one buffer." + changes_note(counterpart)};
  for (const LockTable& one : tables)
    table.about_rows.push_back({{.buffer = find_buffer(subject.kernel(), one.buffer)}});
  add_column(table, {"Buffer", "The buffer or shared array that holds the locks.", Column::Kind::name},
             tables, [](const LockTable& one) { return Cell{one.buffer}; });
  std::vector<std::pair<const LockTable*, const LockTable*>> pairs;
  for (const LockTable& one : tables) {
    pairs.emplace_back(&one, nullptr);
    if (!counterpart) continue;
    const std::vector<LockTable>& others = counterpart->kernel().lock_tables;
    if (const auto other = std::ranges::find(others, one.buffer, &LockTable::buffer); other != others.end())
      pairs.back().second = &*other;
  }
  add_metric_columns(table, subject.kernel(), report::lock_table_metrics(), pairs, counterpart);
  return table;
}

Table hot_addresses_table(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const std::vector<HotAddress>& words = kernel.hot_addresses;
  if (words.empty())
    return {.note = absence_of(subject, "hot addresses",
                               "Apart from locks, no word is updated often by atomics.")};
  Table table{
      .note =
          "The words that atomics update most often, excluding locks. Shared words are summed over blocks."};
  if (kernel.hot_addresses_cut)
    table.note += "\nThere were too many to count exactly: these are lower bounds.";
  for (const HotAddress& word : words)
    table.about_rows.push_back(
        {{report::find_line(kernel, word.file, word.line), find_buffer(kernel, word.buffer)}});
  const auto counterpart = Counterpart::of(subject);
  table.note += changes_note(counterpart);
  const auto maximum = static_cast<double>(std::ranges::max(words, {}, &HotAddress::updates).updates);
  add_column(table, {"Address", "Its buffer or shared array, and its offset in bytes.", Column::Kind::name},
             words, [](const HotAddress& word) { return Cell{report::word_name(word.buffer, word.offset)}; });
  add_column(table, {"Updates", "Atomic updates, counted per lane.", Column::Kind::bar}, words,
             [&](const HotAddress& word) {
               Cell cell = count_cell(word.updates);
               cell.bar = static_cast<double>(word.updates) / std::max(1.0, maximum);
               if (!counterpart) return cell;
               for (const HotAddress& other : counterpart->kernel().hot_addresses) {
                 if (other.buffer == word.buffer && other.offset == word.offset)
                   return with_change(cell, count_cell(other.updates), *counterpart, Counterpart::Unit::count,
                                      Aim::lower);
               }
               return cell;
             });
  add_column(table, {"Line", "A line whose atomics update it.", Column::Kind::name}, words,
             [&](const HotAddress& word) { return location_cell(kernel, word.file, word.line); });
  add_column(table, {"Source", "That line's text.", Column::Kind::code}, words, [&](const HotAddress& word) {
    return Cell{location_cell(kernel, word.file, word.line).tooltip};
  });
  return table;
}

}  // namespace warpglass::views
