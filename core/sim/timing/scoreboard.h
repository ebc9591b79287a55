#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/sim/cache/l1.h"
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

  [[gnu::always_inline]] void note(uint8_t entry, const Load& load) {
    const Entry noted = entry_for(entry, load);
    if ((outstanding_ >> entry & 1) == 0 || noted.key >= entries_[entry].key) entries_[entry] = noted;
    outstanding_ |= 1U << entry;
  }
  /// Shared memory answers in order.
  void note_shared(const Load& load) {
    entries_[scoreboard::kShared] = entry_for(scoreboard::kShared, load);
    outstanding_ |= 1U << scoreboard::kShared;
  }

  /// The entry of the cp.async group that is open, or was committed `age` groups ago.
  uint8_t async_entry(uint32_t age = 0) const {
    return scoreboard::kFirstAsync + (async_groups_ - age) % scoreboard::kAsyncEntries;
  }
  void commit_async_group() { ++async_groups_; }

  /// Makes the next timed op wait for all but the latest `pending` groups.
  void wait_for_async_groups(uint32_t pending) {
    for (uint32_t age = pending + 1; age < scoreboard::kAsyncEntries; ++age)
      extra_waits_ |= 1U << async_entry(age) & outstanding_;
  }

  /// Makes the next timed op wait for something that no register stands for.
  void wait_for(const Load& load) {
    constexpr uint8_t kEntry = scoreboard::kFirstAsync - 1;
    note(kEntry, load);
    extra_waits_ |= 1U << kEntry;
  }

  /// The entries that a timed op has to wait for.
  unsigned waits_of(const Op& op) const {
    if ((op.waits | extra_waits_) == 0) return 0;
    const unsigned own = op.waits & (phase_ < op.unwaited_share ? 1U << scoreboard::kShared : ~0U);
    return (own | extra_waits_) & outstanding_;
  }
  void end_block(const Op& op) { phase_ -= op.unwaited_share; }
  void end_waits(unsigned entries) {
    outstanding_ &= ~entries;
    extra_waits_ = 0;
  }

  /// Transfers arrive in order, so only the last of them is looked up.
  [[gnu::always_inline]] Awaited last_of(unsigned entries, const cache::L1& l1) const {
    uint64_t latest = 0;
    int64_t latest_known = 0;
    for_each_bit(entries, [&](uint32_t entry) {
      latest = std::max(latest, entries_[entry].key);
      latest_known = std::max(latest_known, static_cast<int64_t>(entries_[entry].key));
    });
    latest = std::max<uint64_t>(latest_known,
                                l1.resolve(latest / kKeysPerCycle) * kKeysPerCycle + latest % kKeysPerCycle);
    const uint32_t last = kKeysPerCycle - 1 - latest % kKeysPerCycle;
    return {{latest / kKeysPerCycle, entries_[last].lead, entries_[last].location},
            last == scoreboard::kShared ? events::Wait::short_scoreboard : events::Wait::long_scoreboard};
  }

  void start_warp() { async_groups_ = outstanding_ = extra_waits_ = phase_ = 0; }

 private:
  /// Keys are in order of arrival, with ties going to the lowest entry. Those in flight are negative.
  static constexpr uint64_t kKeysPerCycle = (uint64_t{1} << 63) / cache::kInFlight;
  static_assert(kKeysPerCycle >= scoreboard::kEntries);

  struct Entry {
    uint64_t key = 0;
    int32_t lead = 0;
    uint32_t location = 0;
  };

  static Entry entry_for(uint32_t entry, const Load& load) {
    return {load.at * kKeysPerCycle + kKeysPerCycle - 1 - entry, load.lead, load.location};
  }

  scoreboard::Mask outstanding_ = 0;  ///< The entries with loads that no op has waited for.
  scoreboard::Mask extra_waits_ = 0;
  uint8_t phase_ = 0;         ///< Spreads the iterations that wait evenly among those that do not.
  uint8_t async_groups_ = 0;  ///< Committed so far, modulo 256.
  std::array<Entry, scoreboard::kEntries> entries_{};
};

}  // namespace warpglass::sim
