#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>

#include "core/sim/value.h"

namespace warpglass::sim {

/// One host thread's interned patterns. Whether a register is compact never changes a result, so threads need
/// not agree on them, and any call may give up and return kOwnLanes.
class Patterns {
 public:
  /// The pattern of `first + factor * second`.
  const Pattern* combine(const Pattern* first, const Pattern* second, int64_t factor, uint16_t& allowance) {
    if (second == nullptr) return first;
    if (first == nullptr && factor == 1) return second;
    const auto key = (reinterpret_cast<uintptr_t>(first) * 31 + reinterpret_cast<uintptr_t>(second)) ^ factor;
    Combination& known = combinations_[key * kGolden >> 54];
    if (known.first == first && known.second == second && known.factor == factor) return known.result;
    if (allowance == 0) return &kOwnLanes;
    known = {first, second, factor, compute(first, *second, factor, allowance)};
    return known.result;
  }

  /// The lanes in `mask` as a base and a pattern, modulo 2 to the `bits`.
  Value compact(const Lanes& lanes, LaneMask mask, unsigned bits, uint16_t& allowance);

  /// The number of new patterns or failures allowed per instruction. After that its lanes are treated as
  /// irregular, which saves the cost of trying.
  static constexpr uint16_t kAllowance = 256;

 private:
  struct Combination {
    const Pattern* first = nullptr;
    const Pattern* second = nullptr;
    int64_t factor = 0;
    const Pattern* result = nullptr;
  };

  const Pattern* compute(const Pattern* first, const Pattern& second, int64_t factor, uint16_t& allowance);
  const Pattern* intern(const events::LaneOffsets& offsets, uint16_t& allowance);
  [[gnu::noinline]] const Pattern* add(Pattern pattern, uint32_t hash);

  std::array<Combination, 1024> combinations_{};
  std::deque<Pattern> patterns_;
  boost::unordered_flat_map<uint32_t, const Pattern*> by_hash_;
};

}  // namespace warpglass::sim
