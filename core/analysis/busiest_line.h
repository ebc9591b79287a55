#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// Finds the line of memory on which atomics take the most turns. Lines that share a counter vote against
/// each other, so the count is exact for a line that stands out, and otherwise too low.
class BusiestLine {
 public:
  struct Count {
    uint64_t turns = 0;
    events::LineId line = 0;
    uint32_t instruction = 0;
  };

  void add(const events::L2Access& atomic) {
    constexpr size_t kCounters = 4093;
    counts_.resize(kCounters);
    Count& count = counts_[atomic.line % kCounters];
    if (count.line == atomic.line) {
      count = {count.turns + atomic.turns, atomic.line, atomic.instruction};
    } else if (count.turns > atomic.turns) {
      count.turns -= atomic.turns;
    } else {
      count = {atomic.turns - count.turns, atomic.line, atomic.instruction};
    }
  }

  /// Since the last call.
  Count take() {
    const Count busiest = counts_.empty() ? Count{} : std::ranges::max(counts_, {}, &Count::turns);
    counts_.clear();
    return busiest;
  }

 private:
  std::vector<Count> counts_;
};

}  // namespace warpglass::analysis
