#include "core/analysis/locks/lock_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include "core/analysis/call_stack.h"

namespace warpglass::analysis {
namespace {

using EventKind = events::SyncEvent::Kind;

constexpr size_t kMaxCandidates = 1 << 18;
constexpr size_t kMaxLocks = 1024;
constexpr size_t kMaxWaiters = 2048;  ///< Of all locks together.

/// An atomic add usually updates a counter, so it takes a lock only where the user has declared one.
std::optional<LockKind> kind_taken_by(const events::SyncEvent& event, bool is_declared) {
  if (event.kind == EventKind::compare_and_swap) {
    return event.after + 1 == event.before && event.before < 1 << 20 ? LockKind::semaphore
                                                                     : LockKind::compare_and_swap;
  }
  if (event.kind == EventKind::exchange) return LockKind::exchange;
  const bool is_atomic = event.kind > EventKind::store;
  return event.kind == EventKind::bitwise || (is_declared && is_atomic) ? std::optional(LockKind::other)
                                                                        : std::nullopt;
}

void add_to_table(const report::Lock& lock, const LockRecord::Conflicts& conflicts,
                  report::LockTable& table) {
  ++table.locks;
  table.acquisitions += lock.acquisitions;
  table.failed_attempts += lock.failed_attempts;
  table.steals += lock.steals;
  if (!conflicts.is_virtual) return;
  table.true_conflicts = table.true_conflicts.value_or(0) + conflicts.same_address;
  table.false_conflicts = table.false_conflicts.value_or(0) + conflicts.other_address;
}

}  // namespace

std::string name_of(const events::LaunchInfo& launch, events::Word word) {
  const events::LaunchInfo::Spot spot = launch.spot_of(word);
  const std::string name = fmt::format("{}+{}", spot.name, spot.offset);
  return word.is_shared() ? fmt::format("{} in block {}", name, word.block()) : name;
}

std::optional<bool> LockFinder::declaration_of(events::Word word) const {
  return word.is_shared() ? std::nullopt : launch_.buffers[word.buffer()].holds_locks;
}

LockFinder::Candidate* LockFinder::start_candidate(const events::SyncEvent& event, LockKind kind) {
  if (words_.size() >= kMaxCandidates && !words_.contains(event.word)) {
    has_overflowed_ = true;
    return nullptr;
  }
  return (words_[event.word] = std::make_unique<Candidate>(LockRecord(launch_), kind, event.before)).get();
}

// A thread that draws a number and next reads another word may be waiting for its turn.
bool LockFinder::follow_ticket(const events::SyncEvent& event, Candidate* candidate) {
  if (event.thread_slot >= tickets_.size()) tickets_.resize(event.thread_slot + kWarpSize);
  Ticket& ticket = tickets_[event.thread_slot];
  const bool only_reads = event.kind == EventKind::load || (event.kind == EventKind::add && !event.changes());
  if (ticket.thread == event.thread && only_reads && event.word != ticket.dispenser) {
    if (!words_.contains(event.word)) candidate = start_candidate(event, LockKind::ticket);
    if (candidate != nullptr && candidate->kind == LockKind::ticket) {
      if (event.before != ticket.number) {
        candidate->record.fail(event, ticket.drawn_at);
        return true;
      }
      candidate->record.acquire(event, ticket.drawn_at);
      if (serving_words_.size() < kMaxCandidates) serving_words_[ticket.dispenser] = event.word;
      ticket = {};
      return true;
    }
  }
  const bool draws = event.kind == EventKind::add && event.after == event.before + 1 &&
                     launch_.memory_instructions[event.instruction].operation == events::Operation::atomic;
  ticket = draws ? Ticket{event.thread, event.before, event.time, event.word} : Ticket{};
  return false;
}

bool LockFinder::follow_change(const events::SyncEvent& event, Candidate& candidate) {
  LockRecord& record = candidate.record;
  const bool is_declared = declaration_of(event.word).has_value();
  const auto taking = kind_taken_by(event, is_declared);
  if (record.holders().empty()) {
    if (candidate.kind == LockKind::ticket) return event.after == 0;  // set back for another use
    candidate.free_value = taking ? event.before : event.after;
    if (taking) record.acquire(event);
    return true;
  }

  const bool counts_up = event.after == event.before + 1;
  const bool is_counted = candidate.kind == LockKind::ticket || candidate.kind == LockKind::semaphore;
  if (is_counted ? counts_up : event.after == candidate.free_value) {
    auto holder = record.holder_for(event.thread, true);
    // A neighbour's compare-and-swap, with no barrier to hand the lock over, is just the next update.
    if (holder && event.kind == EventKind::compare_and_swap && !is_counted) {
      const LockRecord::Party& party = record.holders()[*holder];
      if (party.thread != event.thread && party.barriers == event.barriers) holder.reset();
    }
    if (holder || is_declared) record.release(event, holder.value_or(0), spans_left_);
    return holder || is_declared;
  }
  if (candidate.kind == LockKind::semaphore && taking == LockKind::semaphore) {
    record.acquire(event);
    return true;
  }
  if (is_counted) return is_declared;
  if (record.holder_for(event.thread, false)) return true;

  const uint64_t holder = record.holders().front().thread;
  if (event.kind == EventKind::compare_and_swap && event.thread < holder &&
      record.is_same_warp(event.thread, holder)) {
    record.steal(event, spans_left_);
    return true;
  }
  // Waiters may leave their own mark in an exchange lock.
  if (event.kind != EventKind::exchange && !is_declared) return false;
  // Of a declared lock's waiters, one that adds is trying, and one that subtracts is backing out.
  if (event.after > event.before || event.kind == EventKind::exchange) record.fail(event);
  return true;
}

bool LockFinder::is_failed_attempt(const events::SyncEvent& event, const Candidate& candidate) {
  if (candidate.kind == LockKind::ticket || event.kind == EventKind::store ||
      candidate.record.holders().empty())
    return false;
  if (candidate.kind == LockKind::semaphore) return event.kind != EventKind::load || event.before == 0;
  // If a lane's lock was stolen, its failed swap is a release and not an attempt.
  return event.kind != EventKind::compare_and_swap || event.proposed != candidate.free_value;
}

// A ticket lock may be one word: tickets are drawn from its upper half, and the lower says whose turn it is.
void LockFinder::observe(const events::SyncEvent& event) {
  if (!event.has_values || declaration_of(event.word) == false) return;
  if (event.is_skipped) {
    const auto known = words_.find(event.word);
    if (known != words_.end() && known->second) known->second->record.fail_in_bulk(event);
    return;
  }
  const uint64_t added = event.kind == EventKind::add ? event.after - event.before : 0;
  const bool draws = added == uint64_t{1} << 16 || added == uint64_t{1} << 32;
  if (draws && packed_.size() < kMaxCandidates) packed_[event.word] = std::countr_zero(added);
  const auto packed = packed_.find(event.word);
  if (packed == packed_.end()) return observe_word(event);

  const int half = packed->second;
  events::SyncEvent lower = event;
  lower.before %= uint64_t{1} << half;
  lower.after %= uint64_t{1} << half;
  if (draws) {
    events::SyncEvent upper = event;
    upper.word = event.word.plus(half / 8);
    upper.before >>= half;
    upper.after >>= half;
    observe_word(upper);
    lower.kind = EventKind::load;
  }
  observe_word(lower);
}

void LockFinder::observe_word(const events::SyncEvent& event) {
  const auto known = words_.find(event.word);
  const bool is_refuted = known != words_.end() && !known->second;
  Candidate* candidate = known != words_.end() ? known->second.get() : nullptr;
  if (follow_ticket(event, candidate) || is_refuted) return;

  if (!event.changes()) {
    if (candidate != nullptr && is_failed_attempt(event, *candidate)) candidate->record.fail(event);
    return;
  }
  const auto taking = kind_taken_by(event, declaration_of(event.word).has_value());
  const bool was_mistaken_for_ticket = candidate != nullptr && candidate->kind == LockKind::ticket &&
                                       !candidate->record.was_released() && taking &&
                                       !candidate->record.holder_for(event.thread, true);
  if (taking && (candidate == nullptr || was_mistaken_for_ticket))
    candidate = start_candidate(event, *taking);
  if (candidate != nullptr && !follow_change(event, *candidate)) words_[event.word].reset();
}

bool LockFinder::is_part_of_lock(events::Word word) const {
  const auto served = serving_words_.find(word);
  const auto found = words_.find(served != serving_words_.end() ? served->second : word);
  return found != words_.end() && found->second && found->second->is_reported;
}

std::vector<HeldLock> LockFinder::held_locks(events::Cycle since) const {
  std::map<events::Word, HeldLock> by_word;
  for (const auto& [word, candidate] : words_) {
    if (!candidate || candidate->record.holders().empty()) continue;
    auto waiters = candidate->record.waiters(since);
    if (!waiters.empty())
      by_word[word] = {name_of(launch_, word), candidate->record.holders(), std::move(waiters)};
  }
  std::vector<HeldLock> held;
  held.reserve(by_word.size());
  for (auto& [word, lock] : by_word) held.push_back(std::move(lock));
  return held;
}

void LockFinder::finish(events::Cycle end, std::optional<events::Cycle> waiting_since,
                        report::Kernel& kernel) {
  std::map<events::Word, Candidate*> ordered;
  for (const auto& [word, candidate] : words_) {
    if (!candidate) continue;
    const LockRecord& record = candidate->record;
    const bool is_held = !record.holders().empty();
    const bool is_awaited = is_held && waiting_since && !record.waiters(*waiting_since).empty();
    candidate->is_reported = record.was_released() || is_awaited || (is_held && declaration_of(word));
    if (candidate->is_reported) ordered[word] = candidate.get();
  }
  std::map<std::string, report::LockTable> tables;
  std::vector<std::pair<report::Lock, uint32_t>> found;  // each with its site
  const size_t max_waiters = kMaxWaiters / std::clamp<size_t>(ordered.size(), 1, kMaxLocks);
  for (const auto& [word, candidate] : ordered) {
    LockRecord& record = candidate->record;
    const bool is_held = !record.holders().empty();
    const auto waiters =
        waiting_since && is_held ? record.waiters(*waiting_since) : std::vector<LockRecord::Party>{};

    report::Lock& lock =
        found.emplace_back(record.finish(end, waiters, spans_left_), record.first_site()).first;
    const events::LaunchInfo::Spot spot = launch_.spot_of(word);
    lock.buffer = spot.name;
    lock.offset = spot.offset;
    lock.kind = candidate->kind;
    if (word.is_shared()) lock.block = word.block();
    for (const auto& waiter : std::span(waiters).first(std::min(waiters.size(), max_waiters))) {
      lock.waiters.push_back({waiter.thread, waiter.requested, waiter.failed_attempts});
    }

    lock.waiters_cut = waiters.size() - lock.waiters.size();
    add_to_table(lock, record.conflicts(),
                 tables.try_emplace(spot.name, report::LockTable{spot.name, spot.bytes}).first->second);
  }
  for (auto& [name, table] : tables) kernel.lock_tables.push_back(std::move(table));

  std::ranges::stable_sort(found, std::greater{}, [](const auto& one) {
    return std::pair(one.first.failed_attempts, one.first.acquisitions);
  });
  std::vector<report::Lock>& locks = kernel.locks.emplace();
  for (auto& [lock, site] : std::span(found).first(std::min(found.size(), kMaxLocks)))
    locks.emplace_back(std::move(lock)).call_stack = call_stack_at(launch_, site);
  kernel.locks_cut = found.size() - locks.size();
  std::ranges::sort(locks, {},
                    [](const report::Lock& lock) { return std::tie(lock.buffer, lock.block, lock.offset); });
  if (has_overflowed_) {
    kernel.warnings.push_back(fmt::format(
        "Only the first {} words that atomics took were checked for being locks.", kMaxCandidates));
  }
}

}  // namespace warpglass::analysis
