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
    if (is_power_of_two_) {
      const uint32_t last = sets_.value() - 1;
      return last & (is_hashed_ ? id * spread_ + rotation_of((id & id_mask_) >> set_bits_) : id);
    }
    const uint32_t plain = sets_.remainder(id);
    return is_hashed_ ? sets_.wide_remainder(plain * spread_ + rotation_of(sets_.quotient(id & id_mask_)))
                      : plain;
  }

 private:
  uint64_t rotation_of(uint32_t run) const {
    const uint32_t scramble = run * 0x9E3779B1U;
    return uint64_t{(scramble ^ scramble >> 15) * 0x85EBCA6BU} * sets_.value() >> 32;
  }

  Divisor sets_;
  uint32_t id_mask_;
  bool is_hashed_;
  bool is_power_of_two_;  ///< As an L1's few sets are, which spares the divisions.
  uint8_t set_bits_;
  uint64_t spread_;  ///< Near the set count over the golden ratio, and coprime to it.
};

}  // namespace warpglass::cache
