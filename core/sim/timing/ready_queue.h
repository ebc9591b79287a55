#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "core/sim/timing/ticks.h"

namespace warpglass::sim {

/// An SM's warps that can run, now or from a known time. Of those that can run now, the one that has waited
/// longest goes first, but older blocks have a head start, which is what makes blocks drift apart.
///
/// It compares all the warps at once in vector code, where a heap would mispredict a branch at every level.
class ReadyQueue {
 public:
  ReadyQueue() { clear(); }

  bool empty() const { return queued_ == 0; }

  /// It is only some time in the past if a warp has been ready for long.
  Tick first_time() const {
    const Key first = least_of([&](size_t part, Keys& keys) { keys = keys_[part]; });
    return first < kDistant << kWarpBits ? base_ + (first >> kWarpBits) : times_[first_distant()];
  }

  void clear() {
    queued_ = 0;
    for (Keys& keys : keys_) keys = Keys{} + kAbsent;
  }

  void set_priority_delay(uint32_t warp, uint32_t ticks) {
    priority_delays_[warp / kKeys][warp % kKeys] = std::min(ticks, kDistant) << kWarpBits;
  }

  void push(Tick time, uint32_t warp) {
    queued_ |= uint64_t{1} << warp;
    times_[warp] = time;
    keys_[warp / kKeys][warp % kKeys] =
        static_cast<Key>(std::clamp(time, base_, base_ + kDistant) - base_) << kWarpBits | warp;
  }

  /// The warp that runs next: one that can at `now`, or else the first that can later. `now` is never earlier
  /// than at the last call.
  uint32_t next(Tick now) {
    if (now - base_ >= kDistant) [[unlikely]]
      move_base(now - kDistant / 2);
    const auto later = static_cast<int32_t>((now + 1 - base_) << kWarpBits);
    constexpr Key kNotYet = Key{1} << 31;
    const Key first = least_of([&](size_t part, Keys& keys) {
      // The host compares signed numbers in one instruction.
      keys = keys_[part] + (SignedKeys(keys_[part]) < later ? priority_delays_[part] : Keys{} + kNotYet);
    });
    return first < (kNotYet | kDistant << kWarpBits) ? first % kMaxWarps : first_distant();
  }

  Tick time_of(uint32_t warp) const { return times_[warp]; }

  void remove(uint32_t warp) {
    queued_ &= ~(uint64_t{1} << warp);
    keys_[warp / kKeys][warp % kKeys] = kAbsent;
  }

  /// A bit for each of the `count` warps that would run first.
  uint64_t first_few(uint32_t count) const {
    if (std::cmp_less_equal(std::popcount(queued_), count)) return queued_;
    uint64_t first = 0;
    // Those already taken wrap round to the end.
    for (Key from = 0; count-- != 0; ++from) {
      from += least_of([&](size_t part, Keys& keys) { keys = keys_[part] + priority_delays_[part] - from; });
      first |= uint64_t{1} << from % kMaxWarps;
    }
    return first;
  }

 private:
  /// A time from `base_` on, with the warp's number in its low bits.
  using Key = uint32_t;
  static constexpr unsigned kWarpBits = 6;
  static constexpr uint32_t kMaxWarps = 1 << kWarpBits;
  static constexpr Key kDistant = 1 << 24;
  static constexpr Key kAbsent = INT32_MAX;

  static constexpr uint32_t kKeys = 8;
  using Keys = Key __attribute__((vector_size(kKeys * sizeof(Key))));
  using SignedKeys = int32_t __attribute__((vector_size(sizeof(Keys))));

  static Key least_of(auto get_part) {
    Keys least = ~Keys{};
    const auto lower_to = [&](const Keys& keys) { least = keys < least ? keys : least; };
    for (size_t part = 0; part < kMaxWarps / kKeys; ++part) {
      Keys keys;
      get_part(part, keys);
      lower_to(keys);
    }
    lower_to(__builtin_shufflevector(least, least, 4, 5, 6, 7, 0, 1, 2, 3));
    lower_to(__builtin_shufflevector(least, least, 2, 3, 0, 1, 6, 7, 4, 5));
    return std::min(least[0], least[1]);
  }

  [[gnu::noinline]] uint32_t first_distant() const {
    uint32_t first = std::countr_zero(queued_);
    events::for_each_bit(queued_,
                         [&](uint32_t warp) { first = times_[warp] < times_[first] ? warp : first; });
    return first;
  }

  [[gnu::noinline]] void move_base(Tick base) {
    base_ = base;
    events::for_each_bit(queued_, [&](uint32_t warp) { push(times_[warp], warp); });
  }

  uint64_t queued_ = 0;
  Tick base_ = 0;
  alignas(64) std::array<Keys, kMaxWarps / kKeys> keys_{};
  std::array<Keys, kMaxWarps / kKeys> priority_delays_{};
  std::array<Tick, kMaxWarps> times_{};
};

}  // namespace warpglass::sim
