#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/counters.h"

namespace warpglass::report {

/// How a sampled kernel was sampled, and how far its counters may be off.
struct Sampling {
  std::string method;
  Counters errors;  ///< Estimated, either way, in each counter's own unit.
  /// Whether all that follows from addresses was counted for every block.
  std::optional<bool> exact_counts;
};

/// Its key among the errors.
inline constexpr const char* kModelCycles = "model_cycles";

}  // namespace warpglass::report
