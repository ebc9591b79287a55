#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/sim/machine/memory.h"
#include "core/sim/machine/spin.h"

namespace warpglass::sim {

/// Who waits for which condition. Finding those whose conditions hold takes no time for the others.
class WaitLists {
 public:
  struct Entry {
    uint32_t waiter = 0;
    uint32_t seat = 0;  ///< Among that waiter's.
    double weight = 0;
  };
  struct List {
    std::vector<Entry> entries;
    double weight = 0;
  };
  using Lists = std::map<Condition, List>;

  explicit WaitLists(Memory& memory) : memory_(memory) {}

  bool empty() const { return lists_.empty(); }
  bool holds(const Condition& condition) const;

  /// Waiters are numbered from zero.
  void add(uint32_t waiter, const Condition& condition, double weight);
  void remove(uint32_t waiter);

  /// The lists whose conditions hold now, of the words within the same eight bytes. Valid until a change.
  const std::vector<const Lists::value_type*>& holding(events::Word surrounding);

 private:
  struct Seat {
    Lists::iterator list;
    uint32_t index = 0;
  };

  uint64_t ranked_value(const Condition& condition) const;

  Memory& memory_;
  Lists lists_;
  std::vector<std::vector<Seat>> seats_;  ///< By waiter.
  std::vector<const Lists::value_type*> holding_;
};

}  // namespace warpglass::sim
