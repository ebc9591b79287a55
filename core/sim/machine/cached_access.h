#pragma once

#include "core/sim/program.h"

namespace warpglass::sim {

/// Switches plain loads and stores to a fast path that uses the AccessCache.
void cache_plain_accesses(Program& program);

}  // namespace warpglass::sim
