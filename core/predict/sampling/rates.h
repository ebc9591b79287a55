#pragma once

#include "core/predict/sampling/schedule.h"

namespace warpglass::sampling {

/// A moment of the machine.
struct Reading {
  explicit Reading(const sim::Machine& machine) : tally(machine.tally()), placement(machine.placement()) {}

  sim::Tally tally;
  sim::Placement placement;
};

/// The rates at which blocks went over two or more readings, extended to SMs with up to `blocks_per_sm`.
Rates rates_over(std::span<const Reading> readings, uint32_t blocks_per_sm);

/// The same totals for each SM, with no difference between ranks.
Rates in_lockstep(Rates rates);

/// Relative standard deviations of the speeds of blocks that have the same rank on like SMs.
struct Spread {
  double seen = 0;
  double lasting = 0;  ///< The part that both halves of the readings agree on. The rest averages out.
};
Spread spread_over(std::span<const Reading> readings);

}  // namespace warpglass::sampling
