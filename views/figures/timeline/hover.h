#pragma once

#include "views/figures/figure.h"
#include "views/figures/timeline/timeline.h"

namespace warpglass::views {

/// The hold or the wait that is drawn at a point of bin_visits' picture.
Probe probe_visits(const Timeline& timeline, const Viewport& view, Point at);

Probe probe_waiters(const Timeline& timeline, const Viewport& view, Point at);

}  // namespace warpglass::views
