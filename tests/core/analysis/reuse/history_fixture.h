#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "core/analysis/reuse/cache_sums.h"
#include "core/analysis/reuse/device_history.h"
#include "core/analysis/reuse/sm_history.h"
#include "core/analysis/sharing/overlap.h"

namespace warpglass::analysis {

inline Touch touch_in(SmHistory& sm, const events::LineAccess& access, uint32_t slot, uint32_t warp) {
  return sm.touch(access, sm.name_of(slot, warp)).in_full(access.sectors);
}

inline events::LineId draw_line(std::mt19937& random) { return random() % (1U << random() % 12) * 37; }

}  // namespace warpglass::analysis
