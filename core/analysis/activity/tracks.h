#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/analysis/activity/amounts.h"
#include "core/analysis/totals.h"

namespace warpglass::analysis {

/// What was seen in each column of time.
struct Course {
  std::span<const Amounts> columns;
  const std::vector<double>& lengths;  ///< In cycles.
};

/// Shares the kernel's totals among the columns, in proportion to what was seen in each. A trace has no warp
/// cycles, and gets neither stalls nor throughput.
void add_tracks(const Course& course, const Totals& totals, const report::Kernel& kernel,
                report::Activity& activity);

/// More digits would only lengthen the report.
inline double in_hundredths(double value) { return std::round(100 * value) / 100; }

}  // namespace warpglass::analysis
