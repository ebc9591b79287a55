#pragma once

#include <optional>
#include <vector>

#include "views/figures/figure.h"

// What a replay found behind the selected sets or bin.
namespace warpglass::views {

/// Which buffers evict which, or which source lines reuse which, and a way to Arrays; or else why that is not
/// known. Sets or a bin must be selected.
std::vector<Remark> culprit_remarks(const Subject& subject);

/// The cache lines in the selected sets, the most evicted first, once a replay has found any.
std::optional<Panel> residents_panel(const Subject& subject);

}  // namespace warpglass::views
