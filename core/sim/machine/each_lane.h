#pragma once

#include <cstdint>

#include "core/base/gpu_constants.h"

namespace warpglass::sim {

/// A loop that may become vector code, since no iteration reads what another writes.
template <uint32_t Count = kWarpSize>
[[gnu::always_inline]] inline void for_each_lane(auto visit) {
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (uint32_t lane = 0; lane < Count; ++lane) visit(lane);
}

}  // namespace warpglass::sim
