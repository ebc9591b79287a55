#pragma once

#include "views/figures/figure.h"

namespace warpglass::views {

/// Adds a row, on that axis, for each of throughput, hit rates and stalls that the kernel's activity has.
void add_activity_tracks(Figure& figure, const report::Kernel& kernel, const Axis& time);

}  // namespace warpglass::views
