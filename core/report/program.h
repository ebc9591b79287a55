#pragma once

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
};

/// A whole program that was run.
struct Program {
  /// As a shell gives it: 128 and the number for a signal. Absent if the program's end was not seen.
  std::optional<uint64_t> exit_status;
  std::optional<std::string> signal;  ///< "Segmentation fault"
  bool interrupted = false;           ///< Warpglass was asked to stop.
  uint64_t launches = 0;
  uint64_t analysed = 0;
  std::vector<std::string> unsupported;  ///< The calls and kernels that were refused, a sentence each.
};

}  // namespace warpglass::report
