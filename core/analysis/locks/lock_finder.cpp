#include "core/analysis/locks/lock_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "core/analysis/call_stack.h"
#include "core/report/contention.h"

namespace warpglass::analysis {
namespace {

using EventKind = events::SyncEvent::Kind;

constexpr size_t kMaxCandidates = 1 << 18;
constexpr size_t kMaxLocks = 1024;
constexpr size_t kMaxWaiters = 2048;  ///< Of all locks together.
constexpr size_t kMaxHeld = 8;        ///< By one thread, for the order of acquisition.
/// After this many bits have been set and none cleared, they are the marks of a search.
constexpr uint64_t kMaxBitsNeverReleased = 1 << 15;

/// An atomic add usually updates a counter, so it takes a lock only where the user has declared one.
std::optional<LockKind> kind_taken_by(const events::SyncEvent& event, bool is_declared) {
  if (event.kind == EventKind::compare_and_swap) {
    return event.after + 1 == event.before && event.before < 1 << 20 ? LockKind::semaphore
                                                                     : LockKind::compare_and_swap;
  }
  if (!event.is_tested && !is_declared) return std::nullopt;  // it cannot know whether it has the lock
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

std::optional<bool> LockFinder::declaration_of(events::Word word) const {
  return word.is_shared() ? std::nullopt : launch_.buffers[word.buffer()].holds_locks;
}

LockFinder::Candidate* LockFinder::start_candidate(const events::SyncEvent& event, const LockId& id,
                                                   LockKind kind) {
  if (words_.size() >= kMaxCandidates && !words_.contains(id)) {
    has_overflowed_ = true;
    return nullptr;
  }
  return (words_[id] = std::make_unique<Candidate>(LockRecord(launch_), kind, event.before)).get();
}

const LockFinder::HeldIds& LockFinder::held_by(const events::SyncEvent& event) {
  HeldIds& held = held_[event.thread_slot];
  const auto is_gone = [&](const LockId& id) {
    const std::unique_ptr<Candidate>& candidate = words_.at(id);
    return !candidate || !candidate->record.holder_for(event.thread, false);
  };
  held.erase(std::remove_if(held.begin(), held.end(), is_gone), held.end());
  return held;
}

void LockFinder::acquire(const events::SyncEvent& event, const LockId& id, Candidate& candidate,
                         std::optional<events::Cycle> requested) {
  const HeldIds& held = held_by(event);
  const bool is_exclusive = candidate.kind != LockKind::semaphore || event.before == 1;
  if (event.is_blocking && is_exclusive) order_.add({held.data(), held.size()}, id, event);
  HeldIds& own = held_[event.thread_slot];
  if (own.size() == kMaxHeld) own.erase(own.begin());
  if (is_exclusive) own.push_back(id);
  candidate.record.acquire(event, requested);
  semaphores_.note_guard(candidate.record.holders().back());
}

// A thread that draws a number and next reads another word may be waiting for its turn.
bool LockFinder::follow_ticket(const events::SyncEvent& event, Candidate* candidate) {
  Ticket& ticket = tickets_[event.thread_slot];
  const bool only_reads = event.kind == EventKind::load || (event.kind == EventKind::add && !event.changes());
  if (ticket.thread == event.thread && only_reads && event.word != ticket.dispenser) {
    if (!words_.contains({event.word})) candidate = start_candidate(event, {event.word}, LockKind::ticket);
    if (candidate != nullptr && candidate->kind == LockKind::ticket) {
      if (event.before != ticket.number) {
        candidate->record.fail(event, ticket.drawn_at);
        return true;
      }
      acquire(event, {event.word}, *candidate, ticket.drawn_at);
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

bool LockFinder::follow_change_while_free(const events::SyncEvent& event, const LockId& id,
                                          Candidate& candidate) {
  if (candidate.kind == LockKind::ticket) return event.after == 0;  // set back for another use
  const bool is_declared = declaration_of(event.word).has_value();
  // A barrier counts its arrivals up, and a swap sets it back.
  if (event.kind == EventKind::add && candidate.kind != LockKind::semaphore && !is_declared) return false;
  const bool takes = candidate.is_renewed ? event.kind == EventKind::compare_and_swap
                                          : kind_taken_by(event, is_declared).has_value();
  candidate.free_value = takes ? event.before : event.after;
  if (takes) acquire(event, id, candidate);
  return true;
}

bool LockFinder::follow_release(const events::SyncEvent& event, Candidate& candidate) {
  LockRecord& record = candidate.record;
  const bool is_counted = candidate.kind == LockKind::ticket || candidate.kind == LockKind::semaphore;
  auto holder = record.holder_for(event.thread, true);
  // A neighbour's compare-and-swap, with no barrier to hand the lock over, is just the next update.
  if (holder && event.kind == EventKind::compare_and_swap && !is_counted) {
    const LockRecord::Party& party = record.holders()[*holder];
    if (party.thread != event.thread && party.barriers == event.barriers) holder.reset();
  }
  if (!holder && !declaration_of(event.word)) return false;
  record.release(event, holder.value_or(0), spans_left_);
  candidate.was_signalled = false;
  return true;
}

/// Whether a holder gives the word back with new contents. It has then marked it as held: with a constant, as
/// in the cells of a tree, or by making a version odd.
bool LockFinder::renews(const events::SyncEvent& event, const Candidate& candidate) const {
  const auto holder = candidate.record.holder_for(event.thread, false);
  if (!holder || candidate.kind != LockKind::compare_and_swap) return false;
  const auto marks = marks_.find(candidate.record.holders()[*holder].instruction);
  if (marks == marks_.end() || (candidate.record.was_released() && !candidate.is_renewed)) return false;
  const bool overwrites =
      event.kind == EventKind::store || (event.kind == EventKind::exchange && !event.is_tested);
  const bool is_next_version = marks->second.set_low_bit && event.after == event.before + 1;
  return (overwrites && marks->second.are_equal) || (is_next_version && (overwrites || !event.is_tested));
}

/// A held word has changed, and not as a release changes it.
bool LockFinder::follow_overwrite(const events::SyncEvent& event, const LockId& id, Candidate& candidate) {
  LockRecord& record = candidate.record;
  const bool is_declared = declaration_of(event.word).has_value();
  const bool swaps = event.kind == EventKind::compare_and_swap;
  const uint64_t holder = record.holders().front().thread;
  const bool is_neighbour = event.thread != holder && record.is_same_warp(event.thread, holder);
  const bool was_swapped = candidate.kind == LockKind::compare_and_swap;
  const bool overrules = event.kind == EventKind::exchange || event.kind == EventKind::other;
  // A thief writes its own, lower number into the low half. A thread that locks a filled cell writes a mark.
  const bool is_lower = static_cast<uint32_t>(event.after) < static_cast<uint32_t>(event.before);
  const bool outranks = event.thread < holder && (is_lower || record.was_released() ||
                                                  event.instruction == record.holders().front().instruction);
  if (is_neighbour && !candidate.is_doubtful && (swaps ? outranks : was_swapped && overrules)) {
    record.steal(event, spans_left_);
    return true;
  }
  if (swaps && was_swapped && !is_declared && !record.was_released()) {
    const Marks& marks = marks_[event.instruction];
    if (!marks.are_equal && !marks.set_low_bit && event.thread != holder) return false;
    record.forget();
    candidate.is_doubtful = true;
    candidate.free_value = event.before;
    acquire(event, id, candidate);
    return true;
  }
  if (event.thread == holder) return candidate.was_signalled = true;
  // Waiters may leave their own mark in an exchange lock.
  if (event.kind != EventKind::exchange && !is_declared) return false;
  // Of a declared lock's waiters, one that adds is trying, and one that subtracts is backing out.
  if (event.after > event.before || event.kind == EventKind::exchange) record.fail(event);
  return true;
}

bool LockFinder::follow_change(const events::SyncEvent& event, const LockId& id, Candidate& candidate) {
  if (candidate.record.holders().empty()) return follow_change_while_free(event, id, candidate);
  if (candidate.kind == LockKind::ticket || candidate.kind == LockKind::semaphore) {
    if (event.after == event.before + 1) return follow_release(event, candidate);
    if (candidate.kind == LockKind::ticket || kind_taken_by(event, false) != LockKind::semaphore)
      return declaration_of(event.word).has_value();
    acquire(event, id, candidate);
    return true;
  }
  if (event.after == candidate.free_value && !candidate.is_doubtful) return follow_release(event, candidate);
  if (!renews(event, candidate)) return follow_overwrite(event, id, candidate);
  candidate.is_doubtful = false;
  candidate.is_renewed = true;
  return follow_release(event, candidate);
}

bool LockFinder::is_failed_attempt(const events::SyncEvent& event, const Candidate& candidate) {
  if (candidate.kind == LockKind::ticket || event.kind == EventKind::store ||
      candidate.record.holders().empty())
    return false;
  if (candidate.kind == LockKind::semaphore) return event.kind != EventKind::load || event.before == 0;
  // If a lane's lock was stolen, its failed swap is a release and not an attempt.
  return event.kind != EventKind::compare_and_swap || event.proposed != candidate.free_value;
}

void LockFinder::observe(const events::SyncEvent& event) {
  if (!event.has_values) return;
  if (declaration_of(event.word) == false) return signals_.observe(event);
  const bool stores = event.kind == EventKind::store && event.changes() && held_.may_have(event.thread_slot);
  const bool is_guarded =
      stores && !held_by(event).empty() && held_[event.thread_slot].back().word != event.word;
  semaphores_.observe(event, is_guarded ? std::optional(held_[event.thread_slot].back()) : std::nullopt);
  queues_.observe(event);
  if (event.kind == EventKind::compare_and_swap && event.changes()) {
    Marks& marks = marks_.try_emplace(event.instruction, Marks{event.after}).first->second;
    marks.are_equal &= event.after == marks.first;
    marks.set_low_bit &= event.after == (event.before | 1);
  }
  const bool is_attempt = !observe_bits(event) && !observe_halves(event) && observe_word(event);
  if (!is_attempt) signals_.observe(event);
}

// Bits are followed one by one if the first atomic to change their word acts on a single bit.
bool LockFinder::observe_bits(const events::SyncEvent& event) {
  const uint64_t named =
      event.kind == EventKind::bitwise && std::has_single_bit(event.proposed) ? event.proposed : 0;
  if (named == 0 && bits_.empty()) return false;
  auto taken = bits_.find(event.word);
  if (taken == bits_.end() && (named == 0 || words_.contains({event.word}))) return false;
  if (event.changes() && event.is_tested && named != 0 && bits_never_released_ < kMaxBitsNeverReleased &&
      words_.size() < kMaxCandidates) {
    taken = bits_.try_emplace(event.word).first;
    bits_never_released_ += (taken->second & named) == 0 ? 1 : 0;
    taken->second |= named;
  }
  if (taken == bits_.end()) return true;
  // A load does not say which bit it wants.
  const uint64_t awaited =
      event.kind == EventKind::load && std::has_single_bit(taken->second) ? taken->second : 0;
  for (uint64_t rest = taken->second & (named | awaited | (event.before ^ event.after)); rest != 0;
       rest &= rest - 1) {
    const auto bit = static_cast<uint8_t>(std::countr_zero(rest));
    events::SyncEvent narrowed = event;
    narrowed.before = event.before >> bit & 1;
    narrowed.after = event.after >> bit & 1;
    observe_word(narrowed, bit);
    const auto candidate = words_.find({event.word, bit});
    if (candidate != words_.end() && candidate->second && candidate->second->record.was_released())
      bits_never_released_ = 0;
  }
  return true;
}

// A ticket lock may be one word: tickets are drawn from its upper half, and the lower says whose turn it is.
bool LockFinder::observe_halves(const events::SyncEvent& event) {
  const uint64_t added = event.kind == EventKind::add ? event.after - event.before : 0;
  const bool draws = added == uint64_t{1} << 16 || added == uint64_t{1} << 32;
  if (draws && packed_.size() < kMaxCandidates) packed_[event.word] = std::countr_zero(added);
  const auto packed = packed_.find(event.word);
  if (packed == packed_.end()) return false;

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
  return true;
}

/// True for a failed attempt on a word that is known to be a lock.
bool LockFinder::observe_word(const events::SyncEvent& event, std::optional<uint8_t> bit) {
  const LockId id{event.word, bit};
  const auto known = words_.find(id);
  const bool is_refuted = known != words_.end() && !known->second;
  Candidate* candidate = known != words_.end() ? known->second.get() : nullptr;
  const bool is_lock = candidate != nullptr && candidate->record.was_released() && !event.changes();
  if (event.is_skipped) {
    if (candidate != nullptr) candidate->record.fail_in_bulk(event);
    return is_lock;
  }
  if ((!bit && follow_ticket(event, candidate)) || is_refuted) return is_lock;

  if (!event.changes()) {
    if (candidate != nullptr && is_failed_attempt(event, *candidate)) candidate->record.fail(event);
    return is_lock;
  }
  const auto taking = kind_taken_by(event, declaration_of(event.word).has_value());
  const bool was_mistaken_for_ticket = candidate != nullptr && candidate->kind == LockKind::ticket &&
                                       !candidate->record.was_released() && taking &&
                                       !candidate->record.holder_for(event.thread, true);
  if (taking && (candidate == nullptr || was_mistaken_for_ticket))
    candidate = start_candidate(event, id, bit ? LockKind::bit : *taking);
  if (candidate != nullptr && !follow_change(event, id, *candidate)) words_[id].reset();
  return false;
}

bool LockFinder::is_part_of_lock(events::Word word) const {
  const auto served = serving_words_.find(word);
  return lock_words_.contains(word) || lock_words_.contains(queues_.tail_behind(word).value_or(word)) ||
         (served != serving_words_.end() && lock_words_.contains(served->second));
}

std::vector<report::Finding> LockFinder::hazards() const {
  return order_.findings([&](const LockId& id) { return reported_.contains(id); }, signals_.releases());
}

std::vector<HeldLock> LockFinder::held_locks(events::Cycle since) const {
  std::map<LockId, HeldLock> by_id;
  for (const auto& [id, candidate] : words_) {
    if (!candidate || candidate->record.holders().empty() || candidate->is_signal()) continue;
    auto waiters = candidate->record.waiters(since);
    if (!waiters.empty()) by_id[id] = {name_of(launch_, id), candidate->record.holders(), std::move(waiters)};
  }
  std::vector<HeldLock> held;
  held.reserve(by_id.size());
  for (auto& [id, lock] : by_id) held.push_back(std::move(lock));
  return held;
}

// A semaphore or a queue explains its guard and its flags, which may look like locks of their own.
std::map<LockId, LockFinder::Found> LockFinder::choose_locks(std::optional<events::Cycle> waiting_since) {
  std::map<LockId, Found> chosen;
  for (const auto& [id, candidate] : words_) {
    if (!candidate || candidate->is_signal()) continue;
    LockRecord& record = candidate->record;
    const bool is_held = !record.holders().empty();
    const bool is_awaited = is_held && waiting_since && !record.waiters(*waiting_since).empty();
    if (record.was_released() || is_awaited || (is_held && declaration_of(id.word)))
      chosen[id] = {&record, candidate->kind};
  }
  std::set<events::Word> tails;
  for (const auto& [tail, record] : queues_.finish()) {
    const auto served = serving_words_.find(tail);
    if (served != serving_words_.end() && chosen.contains({served->second})) continue;
    chosen[{tail}] = {record, LockKind::queue};
    tails.insert(tail);
  }
  std::erase_if(chosen, [&](const auto& entry) {
    const std::optional<events::Word> tail = queues_.tail_behind(entry.first.word);
    return tail && tails.contains(*tail);
  });
  for (const auto& [word, kind, record, guard] : semaphores_.found()) {
    if (guard) lock_words_.insert(guard->word);
    if (guard) chosen.erase(*guard);
    if (kind == LockKind::reader_writer || !chosen.contains({word})) chosen[{word}] = {record, kind};
  }
  for (const auto& [id, found] : chosen) {
    reported_.insert(id);
    lock_words_.insert(id.word);
  }
  return chosen;
}

void LockFinder::finish(events::Cycle end, std::optional<events::Cycle> waiting_since,
                        report::Kernel& kernel) {
  const std::map<LockId, Found> ordered = choose_locks(waiting_since);
  std::map<std::string, report::LockTable> tables;
  std::vector<std::pair<report::Lock, uint32_t>> found;  // each with its site
  const size_t max_waiters = kMaxWaiters / std::clamp<size_t>(ordered.size(), 1, kMaxLocks);
  for (const auto& [id, chosen] : ordered) {
    const events::Word word = id.word;
    LockRecord& record = *chosen.record;
    const bool is_held = !record.holders().empty();
    const auto waiters =
        waiting_since && is_held ? record.waiters(*waiting_since) : std::vector<LockRecord::Party>{};

    report::Lock& lock =
        found.emplace_back(record.finish(end, waiters, spans_left_), record.first_site()).first;
    const events::LaunchInfo::Spot spot = launch_.spot_of(word);
    lock.buffer = spot.name;
    lock.offset = spot.offset;
    lock.bit = id.bit;
    lock.kind = chosen.kind;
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
  std::ranges::sort(locks, {}, [](const report::Lock& lock) {
    return std::tie(lock.buffer, lock.block, lock.offset, lock.bit);
  });
  report::keep_earliest_spans(kernel, max_spans_);
  auto signals =
      signals_.finish(end, waiting_since, [&](events::Word word) { return is_part_of_lock(word); });
  if (!signals.empty()) kernel.signal_waits = std::move(signals);
  if (has_overflowed_) {
    kernel.warnings.push_back(fmt::format(
        "Only the first {} words that atomics took were checked for being locks.", kMaxCandidates));
  }
}

}  // namespace warpglass::analysis
