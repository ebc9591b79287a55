#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/sim/cache/l1.h"
#include "core/sim/events/prefetch.h"
#include "core/sim/events/time_spent.h"
#include "core/sim/op.h"

namespace warpglass::sim {

/// When one warp's outstanding loads arrive. decode/waits.cpp assigns the entries and places the waits.
class Scoreboard {
 public:
  struct Load {
    cache::Arrival at = 0;
    int32_t lead = 0;  ///< The ticks by which its warp was ahead of the SM's clock, and so gets it later.
    uint32_t location = 0;

    /// Once L2 has answered.
    Tick usable_at() const { return to_ticks(at) + std::max(lead, 0); }
  };

  struct Awaited {
    Load last;
    events::Wait wait = events::Wait::long_scoreboard;
  };

  void note(uint8_t entry, const Load& load) {
    if (load.at >= loads_[entry].at) loads_[entry] = load;
  }
  /// Shared memory answers in order.
  void note_shared(const Load& load) { loads_[scoreboard::kShared] = load; }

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

  /// The entries that a timed op has to wait for.
  unsigned waits_of(const Op& op) const {
    return (op.waits & (phase_ < op.unwaited_share ? 1U << scoreboard::kShared : ~0U)) | extra_waits_;
  }
  void end_block(const Op& op) { phase_ -= op.unwaited_share; }
  void clear_extra_waits() { extra_waits_ = 0; }

  [[gnu::always_inline]] Awaited last_of(unsigned entries, const cache::L1& l1) {
    cache::Arrival last_at = 0;
    uint32_t last = std::countr_zero(entries);
    for_each_bit(entries, [&](uint32_t entry) {
      cache::Arrival& at = loads_[entry].at;
      if (at >= cache::kInFlight) at = l1.resolve(at);
      last = at > last_at ? entry : last;
      last_at = std::max(last_at, at);
    });
    return {loads_[last],
            last == scoreboard::kShared ? events::Wait::short_scoreboard : events::Wait::long_scoreboard};
  }

  /// Prepares for a new warp, which inherits the arrival times of the previous one.
  void start_warp() { async_groups_ = extra_waits_ = phase_ = 0; }

  void prefetch() const {
    events::fetch_ahead(this);
    events::fetch_ahead(&loads_[scoreboard::kFirstAsync / 2]);
    events::fetch_ahead(&loads_[scoreboard::kFirstAsync - 1]);
  }

 private:
  scoreboard::Mask extra_waits_ = 0;
  uint8_t phase_ = 0;          ///< Spreads the iterations that wait evenly among those that do not.
  uint32_t async_groups_ = 0;  ///< Committed so far.
  std::array<Load, scoreboard::kEntries> loads_{};
};

}  // namespace warpglass::sim
