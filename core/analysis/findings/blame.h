#pragma once

#include "core/analysis/findings/evidence.h"

namespace warpglass::analysis {

/// The sites of a candidate's line that have a large part in it, the largest first. There is at least one.
std::vector<uint32_t> blamed_sites(const Evidence& evidence, const Candidate& candidate, Blame blame);

}  // namespace warpglass::analysis
