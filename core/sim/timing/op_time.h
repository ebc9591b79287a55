#pragma once

#include <array>
#include <cstdint>

#include "core/sim/events/pipe.h"
#include "core/sim/timing/ticks.h"

namespace warpglass::sim {

/// In ticks, what a timed op and the arithmetic since the previous one take.
struct OpTime {
  uint32_t issue = 0;       ///< Of the SM's issue slots.
  uint32_t latency = 0;     ///< Of a warp that has the SM to itself, and whose loads have arrived.
  uint32_t after_wait = 0;  ///< More of that, which cannot begin until the op's wait has ended.
};

inline constexpr size_t kMathPipes = static_cast<size_t>(events::Pipe::load_store);

/// How long one execution of a basic block occupies each of an SM's pipes.
struct BlockTime {
  Tick issue = 0;
  std::array<Tick, kMathPipes> math{};
  Tick longest_math = 0;
  uint32_t math_pipes = 0;  ///< A bit for each that it uses.
  /// For instructions that make no request: shuffles, and those of a later block that ptxas has predicated.
  /// That block gives the time back if it runs.
  int64_t memory = 0;
};

}  // namespace warpglass::sim
