#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/counters.h"

namespace warpglass::report {

/// The log of a kernel's accesses, taken on a GPU in a run of its own.
struct TraceLog {
  uint64_t requests = 0;       ///< Those in the log.
  uint64_t bytes = 0;          ///< What all of them need.
  double logged_fraction = 1;  ///< Below 1 if the log filled, and so covers only the launch's start.
  double clock_mhz = 0;        ///< The report's times are the GPU timer's, in cycles of this clock.
  uint64_t tick_ns = 0;        ///< The smallest step that the timer was seen to take.
  Counters counters;           ///< Those that follow from the logged addresses alone.
};

/// How a kernel's counters were taken on a GPU.
struct Measurement {
  uint32_t repeats = 0;
  Counters spread;      ///< The largest repeat less the smallest.
  uint32_t passes = 0;  ///< Runs of the kernel for each repeat.
  std::optional<TraceLog> trace;
  /// The kernel's keys, such as "sets", that hold the model's answer to measured addresses or sizes.
  std::vector<std::string> modelled;
};

}  // namespace warpglass::report
