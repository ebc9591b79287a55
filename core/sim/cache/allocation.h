#pragma once

#include <vector>

#include "core/sim/events/events.h"

namespace warpglass::cache {

inline constexpr events::LineId kNoLine = ~events::LineId{0};

/// A cache gives a way to a line.
struct Allocation {
  events::Cycle time = 0;
  events::LineId line = 0;
  events::LineId evicted = kNoLine;
  uint32_t set = 0;
  uint32_t instruction = 0;  ///< In LaunchInfo::memory_instructions.
};

using AllocationLog = std::vector<Allocation>;

}  // namespace warpglass::cache
