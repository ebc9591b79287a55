#pragma once

#include <string>
#include <vector>

#include "core/report/set_evenness.h"
#include "views/figures/figure.h"

// Whether a cache's sets are used evenly, and whether that costs misses, in words.
namespace warpglass::views {

/// "L2 use is even".
std::string evenness_title(const report::Kernel& kernel, CacheLevel level, const report::Evenness& evenness);

/// On this cache, and on the other if that has conflicts. A click on one selects the worst set.
std::vector<Remark> verdict_remarks(const report::Kernel& kernel, CacheLevel level,
                                    const report::Evenness& evenness);

}  // namespace warpglass::views
