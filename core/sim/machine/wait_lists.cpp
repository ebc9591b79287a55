#include "core/sim/machine/wait_lists.h"

#include <cstring>

namespace warpglass::sim {

uint64_t WaitLists::ranked_value(const Condition& condition) const {
  uint64_t value = 0;
  std::memcpy(&value, memory_.regions()[condition.word.buffer()].read(condition.word.offset()),
              condition.bytes);
  return condition.rank(value);
}

bool WaitLists::holds(const Condition& condition) const {
  return (Condition::outcome_of(ranked_value(condition), condition.key) & condition.outcomes) != 0;
}

void WaitLists::add(uint32_t waiter, const Condition& condition, double weight) {
  if (waiter >= seats_.size()) seats_.resize(waiter + 1);
  const Lists::iterator found = lists_.try_emplace(condition).first;
  List& list = found->second;
  if (!list.entries.empty() && list.entries.back().waiter == waiter) return;
  list.entries.push_back({waiter, static_cast<uint32_t>(seats_[waiter].size()), weight});
  list.weight += weight;
  seats_[waiter].push_back({found, static_cast<uint32_t>(list.entries.size() - 1)});
}

void WaitLists::remove(uint32_t waiter) {
  for (const Seat& seat : seats_[waiter]) {
    List& list = seat.list->second;
    list.weight -= list.entries[seat.index].weight;
    const Entry moved = list.entries[seat.index] = list.entries.back();
    seats_[moved.waiter][moved.seat].index = seat.index;
    list.entries.pop_back();
    if (list.entries.empty()) lists_.erase(seat.list);
  }
  seats_[waiter].clear();
}

// Conditions that differ only in their keys are neighbours in the map, in the order of those keys.
const std::vector<const WaitLists::Lists::value_type*>& WaitLists::holding(events::Word surrounding) {
  holding_.clear();
  const auto take = [&](bool is_wanted, Lists::iterator from, Lists::iterator to) {
    for (; is_wanted && from != to; ++from) holding_.push_back(&*from);
  };
  auto first = lists_.lower_bound({.word = surrounding});
  while (first != lists_.end() && first->first.word.surrounding() == surrounding) {
    Condition probe = first->first;
    probe.key = ranked_value(probe);
    const auto [equal, above] = lists_.equal_range(probe);
    probe.key = UINT64_MAX;
    const auto end = lists_.upper_bound(probe);
    take((probe.outcomes & Comparison::greater) != 0, first, equal);
    take((probe.outcomes & Comparison::equal) != 0, equal, above);
    take((probe.outcomes & Comparison::less) != 0, above, end);
    first = end;
  }
  return holding_;
}

}  // namespace warpglass::sim
