#pragma once

#include <cstdint>

#include "core/sim/events/events.h"

namespace warpglass::sim {

/// An SM's clock counts fractions of a cycle, since its schedulers issue several instructions per cycle.
using Tick = uint64_t;
inline constexpr unsigned kTickBits = 6;
constexpr Tick to_ticks(events::Cycle cycles) { return cycles << kTickBits; }
constexpr events::Cycle to_cycles(Tick ticks) { return ticks >> kTickBits; }

}  // namespace warpglass::sim
