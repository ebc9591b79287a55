#pragma once

#include <optional>

#include "core/report/replay/element_maps.h"
#include "views/figures/figure.h"

namespace warpglass::views {

/// The region to map more finely for a panel that shows these ranges, if the whole map is too coarse there.
/// It stays `current` while that serves, since each change costs a replay.
std::optional<report::Region> close_up_for(const report::ElementGrid& whole, Range x, Range y,
                                           std::optional<report::Region> current);

}  // namespace warpglass::views
