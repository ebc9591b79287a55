#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/report/counters.h"
#include "core/report/timing.h"

// A profiler's stall metrics, in a report's terms.
namespace warpglass::report {

/// The counter of the warp cycles spent on one reason, such as "long_scoreboard".
std::string stall_counter(std::string_view reason);

/// The metric that Nsight Compute's warp state chart shows: those cycles per issued instruction.
std::string stall_ratio(std::string_view reason);

/// From cycles, cycles per instruction, shares of the active warps or samples, whichever comes first. Nothing
/// if there are none, or if no counter gives their scale.
std::optional<Stalls> measured_stalls(const Counters& counters);

/// The cycles for which all the kernel's warps were resident.
std::optional<double> measured_warp_cycles(const Counters& counters);

/// Rounded, and 0 for a value that no count can have.
uint64_t whole_cycles(double cycles);

}  // namespace warpglass::report
