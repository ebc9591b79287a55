#pragma once

#include <span>

#include "core/predict/sampling/sampled_l2.h"

namespace warpglass::sampling {

/// Which of the windows' evidence an estimate uses. The differences between these show its error.
enum class Evidence : uint8_t { all, first_halves, second_halves, even_windows, odd_windows, first_window };

/// The windows' sums, each scaled to the steps that it stands for. They have no sets.
analysis::Sums weigh_windows(const events::LaunchInfo& launch, const Timeline& timeline, Evidence evidence);

/// Sums for the whole launch: requests and footprints from the census, L1 from the windows, and what misses
/// in L2 from the sampled lines. They have no sets.
analysis::Sums estimate_sums(const Subject& subject, const Census& census, const Timeline& timeline,
                             std::span<const SampledL2> runs, Evidence evidence);

/// Adds the sets, over the whole launch's time.
void estimate_sets(const Timeline& timeline, const SampledL2& run, double cycles, analysis::Sums& sums);

/// Blocks and DRAM's traffic from the run's schedule, and the rest from the windows, over `cycles`.
analysis::ActivityTally estimate_activity(const Timeline& timeline, const SampledL2& run, double cycles);

}  // namespace warpglass::sampling
