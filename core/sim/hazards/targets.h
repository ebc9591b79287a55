#pragma once

#include <bit>

#include "core/sim/events/sync.h"
#include "core/sim/machine/context.h"

namespace warpglass::sim::hazards {

/// Where the active lanes of an access point. Bounds are not checked.
class Targets {
 public:
  Targets(const Context& context, const Op& op);

  events::Word word(uint32_t lane) const {
    if ((shared >> lane & 1) != 0) return events::Word::shared(block_, addresses[lane]);
    const uint64_t window = addresses[lane] >> launch::kWindowBits;
    return events::Word::global(window - launch::kFirstBufferWindow,
                                addresses[lane] - launch::window_start(window));
  }

  Lanes addresses;  ///< For shared memory, offsets.
  LaneMask shared = 0;
  LaneMask global = 0;  ///< Constant memory too.

 private:
  uint64_t block_;
};

/// The active lanes that give an address.
inline LaneMask addressing_lanes(const Context& context, const Op& op) {
  const auto* matrix = std::get_if<MatrixMove>(&op.payload);
  return matrix != nullptr ? context.active & kAllLanes >> (kWarpSize - 8 * matrix->matrices)
                           : context.active;
}

}  // namespace warpglass::sim::hazards
