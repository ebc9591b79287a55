#pragma once

#include "views/figures/arrays/shading.h"

namespace warpglass::views {

/// A row for each of those of Kernel::arrays, with its elements against time. The maps must know time.
std::vector<Row> address_time_rows(const Subject& subject, const report::ElementMaps& maps,
                                   const std::vector<size_t>& shown);

}  // namespace warpglass::views
