#pragma once

#include <optional>

#include "views/figures/figure.h"

namespace warpglass::views {

/// A hang's threads on the left and what they wait for on the right, with a line back to each lock's holder.
/// Nothing if the launch did not hang.
std::optional<Row> wait_graph_row(const report::Kernel& kernel);

}  // namespace warpglass::views
