#pragma once

#include "core/analysis/reuse/cache_sums.h"

// Moves L2's touches between "first of all" and "first since an earlier launch".
namespace warpglass::analysis {

/// Counts the cell's touches of lines that earlier launches left as first touches.
void forget_earlier_launches(CacheSums& cell);

/// Undoes that in an estimate, for the share of its first touches that were inherited in `seen`.
void restore_earlier_launches(CacheSums& cell, const CacheSums& seen);

}  // namespace warpglass::analysis
