#include <fmt/core.h>

#include <algorithm>

#include "core/report/calls.h"
#include "core/report/contention.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/metrics.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"
#include "core/report/document/time_scale.h"

namespace warpglass::report::document {
namespace {

constexpr size_t kMaxLockRows = 5;
constexpr size_t kLockNameWidth = 22;

/// Appends a column for each metric but the details. Row i of the table describes `*items[i]`.
template <typename Item>
void add_metric_columns(Table& table, const Kernel& kernel, std::span<const Metric<Item>> metrics,
                        const std::vector<const Item*>& items) {
  for (const Metric<Item>& metric : metrics) {
    if (metric.is_detail) continue;
    table.alignments += '>';
    table.titles.push_back(defined(metric.title, metric.definition));
    for (size_t i = 0; i < table.rows.size(); ++i)
      table.rows[i].emplace_back(short_value(metric.unit, metric.shown_value(*items[i], kernel)));
  }
}

void add_holders(Document& document, const std::vector<const Lock*>& locks) {
  double warp = 0;
  double block = 0;
  double other = 0;
  for (const Lock* lock : locks) {
    warp += static_cast<double>(lock->contenders.same_warp);
    block += static_cast<double>(lock->contenders.same_block);
    other += static_cast<double>(lock->contenders.other_block);
  }
  const double all = warp + block + other;
  if (all == 0) return;
  const auto share = [&](double part) { return readable_percent(100 * part / all); };
  append(
      document,
      fmt::format("On failed attempts, the holder was in the same warp {}, same block {}, another block {}",
                  share(warp), share(block), share(other)));
}

void add_contended_locks(Document& document, const Kernel& kernel) {
  const std::vector<const Lock*> locks = most_contended(kernel);
  if (locks.empty()) return;
  Table table("<<", {"Lock", "Kind"});
  for (const Lock* lock : first_of(locks, kMaxLockRows))
    table.add({clipped(lock_name(*lock), kLockNameWidth), lock_kind(*lock)});
  add_metric_columns(table, kernel, lock_metrics(), locks);
  table.alignments += '<';
  table.titles.emplace_back("Line");
  for (size_t i = 0; i < table.rows.size(); ++i) {
    const Frame shown = shown_frame(*locks[i]);
    table.rows[i].push_back(location_text(kernel, shown.file, shown.line));
  }
  append(document, Heading{fmt::format("Most contended locks (times in {})", TimeScale(kernel).unit())},
         table.out_of(locks.size() + kernel.locks_cut, "lock"));
  add_holders(document, locks);
  if (const std::string shares = lock_shares_text(kernel, critical_path(kernel)); !shares.empty())
    append(document, "On the critical path, " + shares);
}

void add_signals(Document& document, const Kernel& kernel) {
  if (signals_of(kernel).empty()) return;
  const TimeScale scale(kernel);
  const auto time = [&](double cycles) { return short_value(Unit::count, cycles / scale.cycles_per_unit()); };
  Table table("<<>>>><", {"Buffer", "Kind", "Waits", "Failed\npolls", "Mean\nwait", "Max\nwait", "Line"});
  for (const Signal& signal : first_of(*kernel.signal_waits, kMaxLockRows)) {
    const Frame shown = shown_frame(signal);
    table.add({clipped(signal.buffer, kLockNameWidth), name_of(signal.kind),
               short_value(Unit::count, signal.waits), short_value(Unit::count, signal.failed_polls),
               time(static_cast<double>(signal.wait_cycles) /
                    static_cast<double>(std::max<uint64_t>(signal.waits, 1))),
               time(static_cast<double>(signal.longest_wait)),
               location_text(kernel, shown.file, shown.line)});
  }
  append(document, Heading{fmt::format("Waits at hand-made barriers and flags (times in {})", scale.unit())},
         table.out_of(signals_of(kernel).size(), "place"));
}

void add_lock_tables(Document& document, const Kernel& kernel) {
  if (kernel.lock_tables.empty()) return;
  Table table("<", {"Buffer"});
  std::vector<const LockTable*> shown;
  for (const LockTable& one : first_of(kernel.lock_tables, kMaxLockRows)) {
    table.add({clipped(one.buffer, kLockNameWidth)});
    shown.push_back(&one);
  }
  add_metric_columns(table, kernel, lock_table_metrics(), shown);
  append(document, Heading{"Lock tables"}, table.out_of(kernel.lock_tables.size(), "table"));
}

void add_hot_addresses(Document& document, const Kernel& kernel) {
  if (kernel.hot_addresses.empty()) return;
  Table table("<><", {"Address", kernel.hot_addresses_cut ? "Updates (at least)" : "Updates", "Line"});
  for (const HotAddress& word : first_of(kernel.hot_addresses, kMaxLockRows)) {
    table.add({word_name(clipped(word.buffer, kLockNameWidth), word.offset),
               short_value(Unit::count, word.updates), location_text(kernel, word.file, word.line)});
  }
  append(document, Heading{"Hot addresses of atomics"}, table.out_of(kernel.hot_addresses.size(), "address"));
}

}  // namespace

void add_locks(Document& document, const Context& context) {
  add_contended_locks(document, context.kernel);
  add_lock_tables(document, context.kernel);
  add_signals(document, context.kernel);
  add_hot_addresses(document, context.kernel);
}

}  // namespace warpglass::report::document
