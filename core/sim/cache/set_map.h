#pragma once

#include <cstdint>

#include "core/device/device.h"
#include "core/sim/cache/divisor.h"
#include "core/sim/events/events.h"

namespace warpglass::cache {

/// Which set a line belongs to.
class SetMap {
 public:
  explicit SetMap(const device::CacheGeometry& geometry);

  // The hash spreads each run of `sets` lines over all the sets, and rotates it by a scramble of the run's
  // number. Consecutive lines still fill the sets evenly, while power-of-two strides scatter.
  uint32_t operator()(events::LineId id) const {
    const uint32_t plain = sets_.divide(id).remainder;
    if (!is_hashed_) return plain;
    uint32_t scramble = static_cast<uint32_t>(sets_.divide(id & id_mask_).quotient) * 0x9E3779B1U;
    scramble = (scramble ^ scramble >> 15) * 0x85EBCA6BU;
    return sets_.divide(plain * spread_ + (uint64_t{scramble} * sets_.value() >> 32)).remainder;
  }

 private:
  Divisor sets_;
  uint32_t id_mask_;
  bool is_hashed_;
  uint64_t spread_;  ///< Near the set count over the golden ratio, and coprime to it.
};

}  // namespace warpglass::cache
