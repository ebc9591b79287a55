#pragma once

#include <vector>

#include "core/analysis/sums.h"

// From samples of a launch to sums for all of it. docs/reference/sampling.md gives the method.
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
  events::LineId first = 0;
  uint32_t count = 0;
  double copied_share = 0;  ///< Of its lines, those that also reached the partition that is not their home.
};

Sums estimate_whole(const events::LaunchInfo& launch, const Evidence& evidence);

/// Whether the ranges of lines that the buffers have touched fit in L2 together.
bool fits_in_l2(const events::LaunchInfo& launch, const Sums& sums);

/// What the launch leaves in L2, the oldest first, if it goes through each buffer from start to end.
std::vector<LineRange> left_in_l2(const events::LaunchInfo& launch, const Evidence& evidence);

/// A kernel with only the parts that follow from sums: counters, histograms, lines and buffers.
report::Kernel outline_of(const events::LaunchInfo& launch, const Sums& sums,
                          std::span<const events::Issued> issued);

}  // namespace warpglass::analysis
