#include "core/sim/machine/patterns.h"

#include <algorithm>
#include <bit>

#include "core/sim/events/widest.h"

namespace warpglass::sim {
namespace {

constexpr size_t kMaxPatterns = 1 << 15;

constexpr auto kLaneFactors = [] {
  std::array<uint32_t, kWarpSize> factors{};
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) factors[lane] = scramble(lane + 1) | 1;
  return factors;
}();

bool is_small(int64_t offset) { return offset > -Pattern::kLimit && offset < Pattern::kLimit; }

}  // namespace

inline const Pattern* Patterns::intern(const events::LaneOffsets& offsets, uint16_t& allowance) {
  Pattern pattern;
  uint64_t excess = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const auto offset = static_cast<uint64_t>(offsets[lane]);
    pattern.offsets[lane] = static_cast<int32_t>(offset);
    excess |= (offset + Pattern::kLimit) / (2 * Pattern::kLimit);
  }
  // A sum, so that it compiles to vector code.
  uint32_t any_bits = 0;
  uint32_t hash = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const uint32_t spread = pattern.offsets[lane] * kLaneFactors[lane];
    any_bits |= spread;
    hash += spread ^ spread >> 15;
  }
  if (excess == 0 && any_bits == 0) return nullptr;

  const auto known = by_hash_.find(hash);
  if (excess == 0 && known != by_hash_.end() && known->second->offsets == pattern.offsets)
    return known->second;
  --allowance;
  return excess != 0 || known != by_hash_.end() || patterns_.size() == kMaxPatterns ? &kOwnLanes
                                                                                    : add(pattern, hash);
}

const Pattern* Patterns::add(Pattern pattern, uint32_t hash) {
  pattern.lowest = std::ranges::min(pattern.offsets);
  pattern.highest = std::ranges::max(pattern.offsets);
  return by_hash_[hash] = &patterns_.emplace_back(pattern);
}

const Pattern* Patterns::compute(const Pattern* first, const Pattern& second, int64_t factor,
                                 uint16_t& allowance) {
  if (!is_small(factor)) return &kOwnLanes;
  events::LaneOffsets offsets;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    offsets[lane] = (first != nullptr ? first->offsets[lane] : 0) + factor * second.offsets[lane];
  }
  return intern(offsets, allowance);
}

Value Patterns::compact(const Lanes& lanes, LaneMask mask, unsigned bits, uint16_t& allowance) {
  if (allowance == 0) return {0, &kOwnLanes};
  const uint64_t base = lanes[std::countr_zero(mask)];
  return {base, events::with_widest_instructions([&, base, mask = uint64_t{mask}] {
            // The host has no signed shift of 64-bit vectors.
            const uint64_t sign = uint64_t{1} << (bits - 1);
            events::LaneOffsets offsets;
            for (uint64_t lane = 0; lane < kWarpSize; ++lane) {
              const uint64_t offset = ((lanes[lane] - base + sign) & (2 * sign - 1)) - sign;
              offsets[lane] = static_cast<int64_t>(offset & -(mask >> lane & 1));
            }
            return intern(offsets, allowance);
          })};
}

}  // namespace warpglass::sim
