#pragma once

#include <cstdint>

namespace warpglass::sim::hazards {

/// Work, in units of roughly a nanosecond. It is counted and not timed, so that results can be repeated.
struct Budget {
  uint64_t limit = 0;
  uint64_t spent = 0;

  bool is_spent() const { return spent >= limit; }
};

}  // namespace warpglass::sim::hazards
