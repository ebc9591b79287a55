#pragma once

#include "core/analysis/totals.h"

namespace warpglass::analysis {

/// Adds the duration, what bounds it, and where warps wait, to a kernel whose tables are filled in.
void add_timing(const Totals& totals, events::Cycle cycles, report::Kernel& kernel);

}  // namespace warpglass::analysis
