#include "core/measure/trace/sync_order.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <optional>
#include <span>

namespace warpglass::measure {
namespace {

/// A record is assumed to be late by at most this time, and by at most this many changes of its word.
constexpr uint64_t kMaxLateCycles = 2'000'000;
constexpr size_t kMaxLateChanges = 256;

uint64_t value_after(const LoggedSync& access) {
  const uint64_t old = access.event.before;
  const uint64_t operand = access.operand;
  const uint64_t sign = uint64_t{access.is_signed} << (8 * access.bytes - 1);
  const bool is_less = (old ^ sign) < (operand ^ sign);
  switch (access.update) {
    case Update::none: return old;
    case Update::set: return operand;
    case Update::compare_and_swap: return old == operand ? access.event.proposed : old;
    case Update::add: return (old + operand) & ~uint64_t{0} >> (64 - 8 * access.bytes);
    case Update::inc: return old >= operand ? 0 : old + 1;
    case Update::dec: return old == 0 || old > operand ? operand : old - 1;
    case Update::bit_and: return old & operand;
    case Update::bit_or: return old | operand;
    case Update::bit_xor: return old ^ operand;
    case Update::min: return is_less ? old : operand;
    case Update::max: break;
  }
  return is_less ? operand : old;
}

/// The accesses that may change one word, in the order of their values.
class ChangeChain {
 public:
  /// `changes` are ascending indices in `accesses`.
  ChangeChain(std::vector<LoggedSync>& accesses, std::span<const uint32_t> changes)
      : accesses_(accesses), changes_(changes) {
    for (const uint32_t change : changes) {
      if (!accesses[change].is_blind) by_value_[event(change).before].push_back(change);
      by_thread_[event(change).thread].push_back(change);
    }
  }

  std::vector<uint32_t> take() {
    std::vector<uint32_t> chain;
    uint64_t value = first_value();
    for (const uint32_t earliest : changes_) {
      while (is_waiting(earliest)) {
        LoggedSync& first = accesses_[earliest];
        const uint32_t next =
            first.is_blind ? earliest : continuation(value, first.event.time, chain).value_or(earliest);
        LoggedSync& access = accesses_[next];
        if (access.is_blind) {
          access.event.before = value;
          access.event.after = value_after(access);
        } else {
          auto& alike = by_value_[access.event.before];
          alike.erase(std::ranges::find(alike, next));
        }
        by_thread_[access.event.thread].pop_front();
        value = access.event.after;
        chain.push_back(next);
      }
    }
    return chain;
  }

 private:
  const events::SyncEvent& event(uint32_t index) const { return accesses_[index].event; }

  bool is_waiting(uint32_t change) {
    const auto& own = by_thread_[event(change).thread];
    return !own.empty() && own.front() <= change;
  }

  /// The word's initial value: the one that changes leave more often than they reach, if it can be
  /// determined.
  uint64_t first_value() const {
    std::map<uint64_t, int64_t> surplus;
    for (const uint32_t change : changes_) {
      if (accesses_[change].is_blind) return event(changes_[0]).before;
      ++surplus[event(change).before];
      --surplus[event(change).after];
    }
    const auto start =
        std::ranges::find_if(changes_, [&](uint32_t change) { return surplus[event(change).before] > 0; });
    return event(start != changes_.end() ? *start : changes_[0]).before;
  }

  /// Of the changes that could come next, the earliest; but first one by the block of the last, unless that
  /// gave the word its first value back, since a block's lock may be released by any of its threads.
  std::optional<uint32_t> continuation(uint64_t value, uint64_t now, const std::vector<uint32_t>& chain) {
    const bool may_be_held = !chain.empty() && event(chain[0]).before != value;
    std::optional<uint32_t> found;
    size_t tried = 0;
    for (const uint32_t change : by_value_[value]) {
      if (event(change).time > now + kMaxLateCycles || ++tried > kMaxLateChanges) break;
      if (by_thread_[event(change).thread].front() != change) continue;
      if (!may_be_held || accesses_[change].block == accesses_[chain.back()].block) return change;
      if (!found) found = change;
    }
    return found;
  }

  std::vector<LoggedSync>& accesses_;
  std::span<const uint32_t> changes_;
  std::map<uint64_t, std::deque<uint32_t>> by_value_;
  std::map<uint64_t, std::deque<uint32_t>> by_thread_;
};

/// An access's position in memory order: at the time of the access with that log index, and then by rank.
struct Position {
  uint32_t log_index = 0;
  uint32_t rank = 0;

  auto operator<=>(const Position&) const = default;
};

/// An access that changed nothing goes where the word had the value that it saw: at its own position or the
/// nearest earlier one, or failing that the nearest later one.
Position position_of_read(const std::vector<LoggedSync>& accesses, uint32_t look,
                          const std::vector<uint32_t>& chain, const std::vector<Position>& positions) {
  const events::SyncEvent& seen = accesses[look].event;
  const size_t done = std::ranges::upper_bound(chain, look, {},
                                               [&](uint32_t change) { return positions[change].log_index; }) -
                      chain.begin();
  const auto fits = [&](size_t changes) {
    return changes == 0 ? accesses[chain[0]].event.before == seen.before
                        : accesses[chain[changes - 1]].event.after == seen.before;
  };
  const auto rank_after = [](size_t changes) { return static_cast<uint32_t>(2 * changes); };
  if (chain.empty() || fits(done)) return {look, rank_after(done)};
  for (size_t changes = done; changes-- > done - std::min(done, kMaxLateChanges);) {
    if (accesses[chain[changes]].event.thread == seen.thread) break;
    if (fits(changes)) return {positions[chain[changes]].log_index, rank_after(changes)};
  }
  for (size_t changes = done + 1; changes <= std::min(chain.size(), done + kMaxLateChanges); ++changes) {
    if (fits(changes)) return {positions[chain[changes - 1]].log_index, rank_after(changes)};
  }
  return {look, rank_after(done)};
}

}  // namespace

// A thread that spins repeats itself, and is kept once.
void SyncOrder::add(const LoggedSync& access) {
  LoggedSync added = access;
  added.event.after = value_after(added);
  const events::SyncEvent& event = added.event;
  if (const auto latest = latest_.find(event.thread_slot);
      latest != latest_.end() && !added.is_blind && !event.changes()) {
    events::SyncEvent& last = accesses_[latest->second].event;
    if (!last.changes() && std::tie(last.thread, last.word, last.instruction, last.before) ==
                               std::tie(event.thread, event.word, event.instruction, event.before)) {
      last.repeats += is_cut_ ? 0 : 1;
      return;
    }
  }
  is_cut_ |= accesses_.size() == kMaxEvents;
  if (is_cut_) return;
  latest_[event.thread_slot] = accesses_.size();
  accesses_.push_back(added);
}

std::vector<events::SyncEvent> SyncOrder::finish() {
  std::vector<uint32_t> order(accesses_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto word_of = [&](uint32_t index) { return hash_value(accesses_[index].event.word); };
  std::ranges::stable_sort(order, {}, word_of);

  std::vector<Position> positions(accesses_.size());
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::ranges::upper_bound(first, order.end(), word_of(*first), {}, word_of);
    const auto looks = std::stable_partition(first, end, [&](uint32_t index) {
      return accesses_[index].is_blind || accesses_[index].event.changes();
    });
    const std::vector<uint32_t> chain =
        looks == first ? std::vector<uint32_t>{} : ChangeChain(accesses_, {first, looks}).take();
    // A change took effect no later than any record of a change that followed it.
    uint32_t log_index = UINT32_MAX;
    for (size_t index = chain.size(); index-- > 0;) {
      log_index = std::min(log_index, chain[index]);
      positions[chain[index]] = {log_index, static_cast<uint32_t>(2 * index + 1)};
    }
    for (const uint32_t look : std::span(looks, end))
      positions[look] = position_of_read(accesses_, look, chain, positions);
    first = end;
  }

  std::ranges::stable_sort(order, {}, [&](uint32_t index) { return positions[index]; });
  std::vector<events::SyncEvent> events;
  events.reserve(order.size());
  for (const uint32_t index : order) {
    events.push_back(accesses_[index].event);
    events.back().time = accesses_[positions[index].log_index].event.time;
  }
  return events;
}

}  // namespace warpglass::measure
