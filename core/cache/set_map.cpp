#include "core/cache/set_map.h"

#include <algorithm>
#include <numeric>

namespace warpglass::cache {

SetMap::SetMap(const device::CacheGeometry& geometry)
    : sets_(geometry.sets),
      id_mask_((uint64_t{1} << std::min(geometry.index_bits - 7, 32U)) - 1),
      is_hashed_(geometry.index == device::SetIndex::hashed),
      spread_(uint64_t{geometry.sets} * 0x9E3779B9 >> 32) {
  while (std::gcd(spread_, sets_) != 1) ++spread_;
}

// The hash spreads each run of `sets` lines over all the sets, and rotates it by a scramble of the run's
// number. Consecutive lines still fill the sets evenly, while power-of-two strides scatter.
uint32_t SetMap::operator()(trace::LineId id) const {
  const uint32_t plain = id % sets_;
  if (!is_hashed_) return plain;
  uint32_t scramble = (id & id_mask_) / sets_ * 0x9E3779B1U;
  scramble = (scramble ^ scramble >> 15) * 0x85EBCA6BU;
  return (plain * spread_ + (uint64_t{scramble} * sets_ >> 32)) % sets_;
}

}  // namespace warpglass::cache
