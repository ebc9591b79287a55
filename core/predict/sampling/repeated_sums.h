#pragma once

#include "core/analysis/request_sums.h"
#include "core/sim/census/census.h"

namespace warpglass::sampling {

/// Adds every repeat of a request in a class of blocks. Returns their line accesses.
uint64_t add_repeats(const sim::RepeatedRequest& request, const sim::BlockClass& blocks, const Dim3& grid,
                     analysis::RequestSums& sums);

}  // namespace warpglass::sampling
