#include "core/sim/machine/patterns.h"

#include <algorithm>
#include <bit>

namespace warpglass::sim {
namespace {

constexpr size_t kMaxPatterns = 1 << 15;

bool is_small(int64_t offset) { return offset > -Pattern::kLimit && offset < Pattern::kLimit; }

}  // namespace

const Pattern* Patterns::intern(const events::LaneOffsets& offsets, uint16_t& allowance) {
  Pattern pattern;
  uint64_t any_bits = 0;
  uint64_t excess = 0;
  uint64_t hash = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const auto offset = static_cast<uint64_t>(offsets[lane]);
    pattern.offsets[lane] = static_cast<int32_t>(offset);
    any_bits |= offset;
    excess |= (offset + Pattern::kLimit) / (2 * Pattern::kLimit);
    hash = std::rotl(hash, 7) + offset * kGolden;
  }
  if (any_bits == 0) return nullptr;

  const auto known = by_hash_.find(hash);
  if (excess == 0 && known != by_hash_.end() && known->second->offsets == pattern.offsets)
    return known->second;
  --allowance;
  if (excess != 0 || known != by_hash_.end() || patterns_.size() == kMaxPatterns) return &kOwnLanes;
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
  events::LaneOffsets offsets;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) offsets[lane] = sign_extend(lanes[lane] - base, bits);
  for_each_bit(~mask, [&](uint32_t lane) { offsets[lane] = 0; });
  return {base, intern(offsets, allowance)};
}

}  // namespace warpglass::sim
