#pragma once

#include <cstdint>

#include "core/sim/cache/policy.h"
#include "core/sim/events/events.h"

namespace warpglass::cache {

inline constexpr events::Cycle kNever = ~events::Cycle{0} >> 1;

// The host converts only signed integers in one instruction.
inline double to_double(events::Cycle cycle) { return static_cast<double>(static_cast<int64_t>(cycle)); }
inline events::Cycle to_cycle(double time) { return static_cast<int64_t>(time); }

/// A line access on its way from L1 to L2, and L2's answer.
struct Transfer {
  events::Requester who;
  events::LineId line = 0;
  uint32_t words = 0;  ///< A bit for each word that a store writes in full.
  uint32_t block = 0;  ///< The low bits of its index.
  uint16_t sm = 0;
  events::SectorMask sectors = 0;
  Policy policy = Policy::normal;
  events::Cycle answered_at = 0;
};

}  // namespace warpglass::cache
