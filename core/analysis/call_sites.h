#pragma once

#include "core/analysis/totals.h"

namespace warpglass::analysis {

/// Fills in Kernel::call_sites, if the launch executed a call. `timing` may be null.
void tabulate_calls(const Totals& totals, const Timing* timing, report::Kernel& kernel);

}  // namespace warpglass::analysis
