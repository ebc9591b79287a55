#include "core/sim/hazards/targets.h"

namespace warpglass::sim::hazards {

Targets::Targets(const Context& context, const Op& op) : block_(context.warp->block->index) {
  Lanes scratch;
  const Lanes& given = context.lanes(op.sources[0], scratch);
  const bool is_short = op.access.space == ptx::Space::shared;
  const uint64_t start = is_short ? 0 : launch::window_start(window::kShared);
  for_each_bit(addressing_lanes(context, op), [&](uint32_t lane) {
    addresses[lane] = low_bits(given[lane] + op.access.offset, is_short ? 32 : op.sources[0].bits);
    if (addresses[lane] - start < context.grid.program.shared_bytes) {
      addresses[lane] -= start;
      shared |= 1U << lane;
    } else if (!is_short && context.grid.memory.region_at(addresses[lane]) != nullptr) {
      global |= 1U << lane;
    }
  });
}

}  // namespace warpglass::sim::hazards
