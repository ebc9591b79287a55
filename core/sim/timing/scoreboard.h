#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/sim/cache/l1.h"
#include "core/sim/events/prefetch.h"
#include "core/sim/op.h"

namespace warpglass::sim {

/// When one warp's outstanding loads arrive. decode/waits.cpp assigns the entries and places the waits.
class Scoreboard {
 public:
  void note_arrival(uint8_t entry, cache::Arrival at) { arrivals_[entry] = std::max(arrivals_[entry], at); }

  /// The entry of the cp.async group that is open, or was committed `age` groups ago.
  uint8_t async_entry(uint32_t age = 0) const {
    return scoreboard::kFirstAsync + (async_groups_ - age) % scoreboard::kAsyncEntries;
  }
  void commit_async_group() { ++async_groups_; }

  /// Makes the next timed op wait for all but the latest `pending` groups.
  void wait_for_async_groups(uint32_t pending) {
    for (uint32_t age = pending + 1; age < scoreboard::kAsyncEntries; ++age)
      extra_waits_ |= 1U << async_entry(age);
  }

  /// Makes the next timed op wait until that cycle.
  void sleep_until(events::Cycle cycle) {
    note_arrival(scoreboard::kShared, cycle);
    extra_waits_ |= 1U << scoreboard::kShared;
  }

  /// The entries that a timed op has to wait for.
  unsigned waits_of(const Op& op) const { return op.waits | extra_waits_; }
  void clear_extra_waits() { extra_waits_ = 0; }

  [[gnu::always_inline]] cache::Arrival last_arrival(unsigned entries, const cache::L1& l1) {
    cache::Arrival last = 0;
    for_each_bit(entries, [&](uint32_t entry) {
      cache::Arrival& arrival = arrivals_[entry];
      if (arrival >= cache::kInFlight) arrival = l1.resolve(arrival);
      last = std::max(last, arrival);
    });
    return last;
  }

  bool is_from_shared_memory(cache::Arrival arrival) const {
    return arrival == arrivals_[scoreboard::kShared];
  }

  /// Prepares for a new warp, which inherits the arrival times of the previous one.
  void start_warp() { async_groups_ = extra_waits_ = 0; }

  void prefetch() const {
    events::fetch_ahead(this);
    events::fetch_ahead(&arrivals_[scoreboard::kFirstAsync - 1]);
  }

 private:
  scoreboard::Mask extra_waits_ = 0;
  uint32_t async_groups_ = 0;  ///< Committed so far.
  std::array<cache::Arrival, scoreboard::kEntries> arrivals_{};
};

}  // namespace warpglass::sim
