#include "app/cli/lock_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "app/cli/layout.h"
#include "core/report/contention.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

constexpr size_t kMaxLinks = 12;
constexpr size_t kMaxLockRows = 5;
constexpr size_t kWordWidth = 22;

template <typename Item>
std::span<const Item> first_of(const std::vector<Item>& items, size_t maximum) {
  return std::span(items).first(std::min(items.size(), maximum));
}

std::string count_text(std::optional<double> count) { return count ? report::readable_count(*count) : "-"; }

std::string location_text(const std::string& file, uint32_t line) {
  return file.empty() ? "" : report::readable_location(file, line);
}

std::string mean_and_max(std::optional<double> mean, uint64_t maximum) {
  return mean ? fmt::format("{} ({})", count_text(mean), count_text(maximum)) : "-";
}

/// Where the holders were that the listed locks' failed attempts met.
std::string holders_text(const std::vector<const report::Lock*>& locks) {
  double warp = 0;
  double block = 0;
  double other = 0;
  for (const report::Lock* lock : locks) {
    warp += static_cast<double>(lock->contenders.same_warp);
    block += static_cast<double>(lock->contenders.same_block);
    other += static_cast<double>(lock->contenders.other_block);
  }
  const double all = warp + block + other;
  if (all == 0) return "";
  const auto share = [&](double part) { return report::readable_percent(100 * part / all); };
  return wrapped(
      "  ",
      fmt::format("Failed attempts met a holder in the same warp {}, same block {}, another block {}",
                  share(warp), share(block), share(other)),
      2);
}

std::string contended_locks_of(const report::Kernel& kernel) {
  const std::vector<const report::Lock*> locks = report::most_contended(kernel);
  if (locks.empty()) return "";
  Table table("<<>>>>><");
  table.add({"", "kind", "taken", "failed", "wait", "hold", "queue", ""});
  for (const report::Lock* lock : first_of(locks, kMaxLockRows)) {
    table.add({clipped(report::lock_name(*lock), kWordWidth), report::lock_kind(*lock),
               count_text(lock->acquisitions), count_text(lock->failed_attempts),
               mean_and_max(report::per_acquisition(*lock, lock->wait_cycles), lock->longest_wait),
               mean_and_max(report::per_acquisition(*lock, lock->hold_cycles), lock->longest_hold),
               mean_and_max(lock->mean_queue, lock->longest_queue), location_text(lock->file, lock->line)});
  }
  return fmt::format("\nMost contended locks, with the mean (and the longest); times are {} cycles\n{}{}{}",
                     kernel.measurement ? "traced GPU" : "model", table.text(),
                     left_out(locks.size() + kernel.locks_cut - (table.rows() - 1), "lock"),
                     holders_text(locks));
}

std::string lock_tables_of(const report::Kernel& kernel) {
  const auto& tables = kernel.lock_tables;
  if (tables.empty()) return "";
  const bool has_conflicts =
      std::ranges::any_of(tables, [](const auto& one) { return one.true_conflicts.has_value(); });
  const auto if_conflicts = [&](const std::string& text) { return has_conflicts ? text : ""; };
  Table table("<>>>>>>>");
  table.add({"", "size", "locks", "taken", "failed", "steals", if_conflicts("true conflicts"),
             if_conflicts("false conflicts")});
  for (const report::LockTable& one : first_of(tables, kMaxLockRows)) {
    table.add({clipped(one.buffer, kWordWidth), report::readable_bytes(static_cast<double>(one.bytes)),
               count_text(one.locks), count_text(one.acquisitions), count_text(one.failed_attempts),
               count_text(one.steals), if_conflicts(count_text(one.true_conflicts)),
               if_conflicts(count_text(one.false_conflicts))});
  }
  return fmt::format("\nLock tables\n{}{}", table.text(),
                     left_out(tables.size() - (table.rows() - 1), "table"));
}

std::string hot_addresses_of(const report::Kernel& kernel) {
  const auto& words = kernel.hot_addresses;
  if (words.empty()) return "";
  Table table("<><");
  table.add({"", kernel.hot_addresses_cut ? "updates, at least" : "updates", ""});
  for (const report::HotAddress& word : first_of(words, kMaxLockRows)) {
    table.add({report::word_name(clipped(word.buffer, kWordWidth), word.offset), count_text(word.updates),
               location_text(word.file, word.line)});
  }
  return fmt::format("\nHot addresses of atomics\n{}{}", table.text(),
                     left_out(words.size() - (table.rows() - 1), "address"));
}

}  // namespace

std::string hang_summary(const report::Kernel& kernel) {
  if (!kernel.hang) return "";
  const report::Hang& hang = *kernel.hang;
  std::string text = wrapped("  ", hang.message, 2);
  size_t links = 0;
  for (const report::Wait& wait : first_of(hang.waits, kMaxLinks)) {
    const std::string place = wait.file.empty() ? "" : location_text(wait.file, wait.line) + ": ";
    text += wrapped(fmt::format("  {:>3}. ", ++links), place + report::wait_text(kernel, wait), 7);
  }
  text += left_out(hang.waits.size() - links, "link");
  if (!hang.advice.empty()) text += wrapped("  ", hang.advice, 2);
  if (kernel.measurement) return text;
  return text + fmt::format("  --seed {} repeats this schedule.\n", hang.seed);
}

std::string contention_summary(const report::Kernel& kernel) {
  return contended_locks_of(kernel) + lock_tables_of(kernel) + hot_addresses_of(kernel);
}

}  // namespace warpglass::cli
