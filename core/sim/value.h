#pragma once

#include <array>
#include <cstdint>

#include "core/sim/events/shape.h"

namespace warpglass::sim {

using events::for_each_bit;
using events::kAllLanes;
using events::LaneMask;

using Lanes = std::array<uint64_t, kWarpSize>;

/// Each lane's distance from a base. Patterns are interned, so their addresses can key memo tables.
struct Pattern {
  /// Keeps a 32-bit base plus an offset from wrapping round into a valid shared address.
  static constexpr int64_t kLimit = int64_t{1} << 30;

  std::array<int32_t, kWarpSize> offsets{};
  int32_t lowest = 0;
  int32_t highest = 0;
};

/// Marks a register whose lanes follow no pattern and are stored individually.
inline constexpr Pattern kOwnLanes{};

/// A register of a whole warp: lane i holds base + pattern->offsets[i], or just base with no pattern.
/// Bits above the register's width are meaningless, so one addition or multiplication serves every width.
/// A predicate is a bit for each lane in the base.
struct Value {
  uint64_t base = 0;
  const Pattern* pattern = nullptr;

  bool is_uniform() const { return pattern == nullptr; }
  bool is_compact() const { return pattern != &kOwnLanes; }
};

constexpr int64_t sign_extend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

/// 2^64 over the golden ratio: the high bits of a product with it are a good hash.
inline constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;

constexpr uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 32) * kGolden;
  value = (value ^ value >> 29) * 0xBF58476D1CE4E5B9U;
  return value ^ value >> 32;
}

constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

constexpr uint64_t low_bits(uint64_t value, unsigned bits) { return value & ~uint64_t{0} >> (64 - bits); }

}  // namespace warpglass::sim
