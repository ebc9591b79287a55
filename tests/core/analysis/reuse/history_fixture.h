#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <span>
#include <vector>

#include "core/analysis/reuse/cache_sums.h"
#include "core/analysis/reuse/device_history.h"
#include "core/analysis/reuse/sm_history.h"
#include "core/analysis/sharing/overlap.h"

namespace warpglass::analysis {

/// One request of a warp, which touches up to 32 lines.
inline std::vector<Touch> touch_in(SmHistory& sm, std::span<const events::LineAccess> lines, uint8_t slot,
                                   uint8_t warp) {
  const events::Shape shape{{.line_count = static_cast<uint8_t>(lines.size())}};
  const events::Request request{{.slot = slot, .warp = warp}, &shape};
  SmTouches found;
  sm.touch_all({&request, 1}, lines, found);
  std::vector<Touch> touches(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) touches[i] = found.in_full(i, lines[i].sectors);
  return touches;
}

inline Touch touch_in(SmHistory& sm, const events::LineAccess& access, uint8_t slot, uint8_t warp) {
  return touch_in(sm, std::span(&access, 1), slot, warp).front();
}

inline events::LineId draw_line(std::mt19937& random) { return random() % (1U << random() % 12) * 37; }

}  // namespace warpglass::analysis
