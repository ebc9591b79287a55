#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/counters.h"

namespace warpglass::report {

/// How a sampled kernel was sampled, and how far its counters may be off.
struct Sampling {
  std::string method;
  Counters errors;  ///< Estimated, either way, in each counter's own unit.
};

}  // namespace warpglass::report
