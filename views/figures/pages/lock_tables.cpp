#include "views/figures/pages/lock_tables.h"

#include <fmt/core.h>

#include "core/report/contention.h"
#include "core/report/derived.h"
#include "core/report/document/lock_text.h"
#include "views/figures/pages/table_parts.h"
#include "views/selection/absence.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using report::HotAddress;
using report::Lock;
using report::LockTable;

Cell count_cell(std::optional<double> count) { return number_cell(report::CounterTerm::Unit::count, count); }

Cell nonzero_count(uint64_t count) { return nonzero_cell(report::CounterTerm::Unit::count, count); }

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
    "No lock was found in this launch. Hot addresses lists the words that its atomics update.";

struct LockMeasure {
  const char* title;
  const char* definition;
  Cell (*cell)(const Lock*);
  Aim aim = Aim::lower;
};

constexpr std::array<LockMeasure, 13> kLockMeasures = {{
    {"Stuck\nthreads", "Threads that still waited for it when the launch stopped.",
     [](const Lock* lock) { return nonzero_count(lock->waiters.size() + lock->waiters_cut); }},
    {"Taken", "Acquisitions.", [](const Lock* lock) { return count_cell(lock->acquisitions); }, Aim::neither},
    {"Failed\nattempts", "Attempts that found the lock held.",
     [](const Lock* lock) { return count_cell(lock->failed_attempts); }},
    {"Same\nwarp", "Failed attempts whose holder was in the same warp.",
     [](const Lock* lock) { return nonzero_count(lock->contenders.same_warp); }},
    {"Same\nblock", "Failed attempts whose holder was in another warp of the block.",
     [](const Lock* lock) { return nonzero_count(lock->contenders.same_block); }},
    {"Other\nblock", "Failed attempts whose holder was in another block.",
     [](const Lock* lock) { return nonzero_count(lock->contenders.other_block); }},
    {"Steals", "Times that a lane took the lock from its holder.",
     [](const Lock* lock) { return nonzero_count(lock->steals); }},
    {"Mean\nwait", "Cycles from a thread's first attempt to its acquisition.",
     [](const Lock* lock) { return count_cell(report::per_acquisition(*lock, lock->wait_cycles)); }},
    {"Longest\nwait", "The most cycles from a first attempt to an acquisition.",
     [](const Lock* lock) { return count_cell(lock->longest_wait); }},
    {"Mean\nhold", "Cycles from an acquisition to its release.",
     [](const Lock* lock) { return count_cell(report::per_acquisition(*lock, lock->hold_cycles)); }},
    {"Longest\nhold", "The most cycles from an acquisition to its release.",
     [](const Lock* lock) { return count_cell(lock->longest_hold); }},
    {"Mean\nqueue", "The threads that an acquisition left waiting.",
     [](const Lock* lock) {
       return Cell{.text = report::readable_count(lock->mean_queue),
                   .value = lock->mean_queue,
                   .exact = lock->mean_queue};
     }},
    {"Longest\nqueue", "The most threads that waited.",
     [](const Lock* lock) { return count_cell(lock->longest_queue); }},
}};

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
    table.about_rows.push_back({.pick = {.line = report::find_line(kernel, lock->file, lock->line),
                                         .lock = lock - kernel.locks->data()},
                                .is_related = selection.time ? taken_in_time(lock) > 0 : is_marked(lock),
                                .rank = selection.time          ? static_cast<double>(taken_in_time(lock))
                                        : lock->waiters.empty() ? 0.0
                                                                : 1.0});
  }
  if (selection.time) {
    add_column(
        table,
        {"Taken in\nthe time", "Acquisitions in the chosen time, among the spans that the report keeps."},
        locks, [&](const Lock* lock) { return count_cell(taken_in_time(lock)); });
  } else {
    add_column(table, {"Related", "Marks the locks in the chosen buffer, or first taken at the chosen line."},
               locks, [&](const Lock* lock) { return is_marked(lock) ? Cell{"●", 1} : Cell{.value = 0}; });
  }
}

}  // namespace

Table locks_table(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const std::vector<const Lock*> locks = report::most_contended(kernel);
  if (locks.empty()) return {.note = absence_of(subject, "locks", kNoLockFound)};
  auto counterpart = Counterpart::of(subject);
  // A GPU's cycles are not the model's.
  if (counterpart && (!counterpart->kernel().locks ||
                      report::cycle_noun(counterpart->kernel()) != report::cycle_noun(kernel)))
    counterpart.reset();
  Table table{.note = fmt::format("Waits and holds are in {}s.{}", report::cycle_noun(kernel),
                                  changes_note(counterpart))};
  if (kernel.locks_cut > 0)
    table.note += fmt::format(" {} left out.", report::counted(kernel.locks_cut, "less contended lock"));
  add_column(table, {"Lock", "Its buffer or shared array, and its offset in bytes.", Column::Kind::name},
             locks, [&](const Lock* lock) {
               return Cell{report::lock_name(*lock), static_cast<double>(lock - kernel.locks->data())};
             });
  link_lock_rows(table, subject, locks);
  add_column(table, {"Line", "Where it was first acquired.", Column::Kind::name}, locks,
             [&](const Lock* lock) { return location_cell(kernel, lock->file, lock->line); });
  add_column(table,
             {"Kind", "CAS is compare-and-swap. A block owns a lock that is held across a barrier.",
              Column::Kind::name},
             locks, [](const Lock* lock) { return Cell{report::lock_kind(*lock)}; });
  std::vector<std::pair<const Lock*, const Lock*>> pairs;
  for (const Lock* lock : locks) {
    const auto other = counterpart ? find_lock(counterpart->kernel(), *lock) : std::nullopt;
    pairs.emplace_back(lock, other ? &(*counterpart->kernel().locks)[*other] : nullptr);
  }
  for (const LockMeasure& measure : kLockMeasures) {
    add_column(table, {measure.title, measure.definition}, pairs, [&](const auto& both) {
      if (!both.second) return measure.cell(both.first);
      return with_change(measure.cell(both.first), measure.cell(both.second), *counterpart,
                         report::CounterTerm::Unit::count, measure.aim);
    });
  }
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
  add_column(table, {"Size", "Of the whole buffer."}, tables,
             [](const LockTable& one) { return number_cell(report::CounterTerm::Unit::bytes, one.bytes); });
  const auto add_count = [&](Column column, auto member, Aim aim = Aim::lower) {
    add_column(table, std::move(column), tables, [&](const LockTable& one) {
      if (!counterpart) return count_cell(one.*member);
      const std::vector<LockTable>& others = counterpart->kernel().lock_tables;
      const auto other = std::ranges::find(others, one.buffer, &LockTable::buffer);
      return with_change(count_cell(one.*member),
                         other != others.end() ? count_cell((*other).*member) : Cell{}, *counterpart,
                         Counterpart::Unit::count, aim);
    });
  };
  add_count({"Locks", "Its words that were used as locks."}, &LockTable::locks, Aim::neither);
  add_count({"Taken", "Acquisitions."}, &LockTable::acquisitions, Aim::neither);
  add_count({"Failed\nattempts", "Attempts that found a lock held."}, &LockTable::failed_attempts);
  add_count({"Steals", "Times that a lane took a lock from its holder."}, &LockTable::steals);
  add_count({"True\nconflicts", "Attempts that met a holder of the same address."},
            &LockTable::true_conflicts);
  add_count({"False\nconflicts",
             "Attempts that met a holder of another address with the same lock. A larger table has fewer."},
            &LockTable::false_conflicts);
  return table;
}

Table hot_addresses_table(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const std::vector<HotAddress>& words = kernel.hot_addresses;
  if (words.empty())
    return {.note = absence_of(subject, "hot addresses", "Atomics update no word often, outside locks.")};
  Table table{.note =
                  "Words that are no locks, and that atomics update most. Shared words are summed over "
                  "blocks."};
  if (kernel.hot_addresses_cut)
    table.note += "\nThere were too many to count exactly: these are lower bounds.";
  for (const HotAddress& word : words)
    table.about_rows.push_back(
        {{report::find_line(kernel, word.file, word.line), find_buffer(kernel, word.buffer)}});
  const auto counterpart = Counterpart::of(subject);
  table.note += changes_note(counterpart);
  const auto maximum = static_cast<double>(std::ranges::max(words, {}, &HotAddress::updates).updates);
  add_column(table, {"Word", "Its buffer or shared array, and its offset in bytes.", Column::Kind::name},
             words, [](const HotAddress& word) { return Cell{report::word_name(word.buffer, word.offset)}; });
  add_column(table, {"Updates", "One for each lane's atomic.", Column::Kind::bar}, words,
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
