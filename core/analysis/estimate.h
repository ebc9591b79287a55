#pragma once

#include <vector>

#include "core/analysis/sums.h"

// From samples of a launch to sums for all of it. docs/sampling.md gives the method.
namespace warpglass::analysis {

struct Evidence {
  /// Scattered whole blocks, each weighted by the blocks that it stands for. Their counts are right for the
  /// grid, but they ran without their neighbours.
  const Sums& survey;
  const Sums& start;    ///< The launch's first work, in its true order.
  const Sums& windows;  ///< Stretches of the launch with warm caches, which give the rates.
  const Sums& opening;  ///< All of the first window, with `start`: what one pass has certainly touched.
};

struct LineRange {
  trace::LineId first = 0;
  uint32_t count = 0;
};

Sums estimate_whole(const trace::Launch& launch, const Evidence& evidence);

/// Each buffer's range of touched lines if they all fit in L2, and else none.
std::vector<LineRange> ranges_that_fit(const trace::Launch& launch, const Sums& sums);

/// A kernel with only the parts that follow from sums: counters, histograms, lines and buffers.
report::Kernel outline_of(const trace::Launch& launch, const Sums& sums,
                          std::span<const trace::Issued> issued);

}  // namespace warpglass::analysis
