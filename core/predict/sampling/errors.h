#pragma once

#include "core/predict/sampling/estimate.h"

namespace warpglass::sampling {

/// A launch's cycles, and the errors of all that was estimated.
struct Assessment {
  double cycles = 0;
  report::Counters errors;  ///< As in report::Sampling.
  double vagueness = 0;     ///< The largest ratio of twice an error to its target.
  bool needs_more_windows = false;
};

/// `runs` differ only in their schedules, and `whole` is the estimate from all of the evidence.
Assessment assess(const Subject& subject, const Census& census, const Timeline& timeline,
                  std::span<const SampledL2> runs, const analysis::Sums& whole);

}  // namespace warpglass::sampling
