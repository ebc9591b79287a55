#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/totals.h"

namespace warpglass::analysis {

/// What a rule needs to propose a what-if, and cannot learn from events.
struct WhatIfFacts {
  /// The bytes per row of a buffer that was given a shape, or 0.
  std::function<uint64_t(const std::string& buffer)> row_bytes;
  /// The buffer of type tags that decides the branch at this line, if threads can be reordered by it.
  std::function<std::optional<std::string>(const report::Kernel&, const events::SourceLocation&)> tag_buffer;
};

/// Applies every rule, and ranks the findings by the time that they would save, or by wasted traffic if the
/// launch has no duration. The kernel must already have its time, lines, locks and hot addresses. `facts` is
/// null for a launch that cannot be predicted again, such as a measured one.
std::vector<report::Finding> find_waste(const Totals& totals, const report::Kernel& kernel,
                                        const WhatIfFacts* facts);

}  // namespace warpglass::analysis
