#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/counters.h"

namespace warpglass::report {

/// A program's launches of one kernel.
struct LaunchSummary {
  std::string name;
  uint64_t launches = 0;
  uint64_t analysed = 0;
  Counters counters;  ///< Over all that were analysed: sums, and rates weighted by what they are rates of.
  std::optional<double> estimated_ns;  ///< Of the launches that were not analysed, if there were any.
};

/// A launch's entry in Report::summaries, its nanoseconds, and 1 if it was analysed or 0 if those are
/// estimated.
using TimedLaunch = std::array<uint64_t, 3>;

/// A whole program that was run.
struct Program {
  /// As a shell gives it: 128 and the number for a signal. Absent if the program's end was not seen.
  std::optional<uint64_t> exit_status;
  std::optional<std::string> signal;  ///< "Segmentation fault"
  bool interrupted = false;           ///< Warpglass was asked to stop.
  uint64_t launches = 0;
  uint64_t analysed = 0;
  std::vector<std::string> unsupported;  ///< The calls and kernels that were refused, a sentence each.
  std::optional<std::vector<TimedLaunch>> timeline;  ///< The first launches, by their numbers.
};

}  // namespace warpglass::report
