#include "core/sim/cache/set_map.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace warpglass::cache {

SetMap::SetMap(const device::CacheGeometry& geometry)
    : sets_(geometry.sets),
      id_mask_((uint64_t{1} << std::min(geometry.index_bits - 7, 32U)) - 1),
      is_hashed_(geometry.index == device::SetIndex::hashed),
      is_power_of_two_(std::has_single_bit(geometry.sets)),
      set_bits_(std::countr_zero(geometry.sets)),
      spread_(uint64_t{geometry.sets} * 0x9E3779B9 >> 32) {
  while (std::gcd(spread_, geometry.sets) != 1) ++spread_;
}

}  // namespace warpglass::cache
