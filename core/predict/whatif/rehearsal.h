#pragma once

#include <functional>
#include <map>

#include "core/predict/whatif/variant.h"
#include "core/sim/events/unobserved.h"
#include "core/sim/gpu.h"

// A what-if learns what it needs from a run with no analyses, of as few launches and blocks as will do.
namespace warpglass::whatif {

struct ObservedLaunch {
  events::Observer* observer = nullptr;
  /// The corner of the grid that is to run; blocks are numbered within it. It is the whole grid where later
  /// launches need the launch's results, or where its blocks may wait for each other.
  Dim3 corner{};
};

/// Runs the launches that are observed, and those that make their data. A fault or a hang is left for the
/// prediction to report. Returns the Gpu, with its memory as they left it.
std::unique_ptr<sim::Gpu> rehearse(const Request& request, const Job& job,
                                   const std::vector<PlannedLaunch>& plan,
                                   std::map<size_t, ObservedLaunch>& observed, unsigned threads);

/// A corner of at most so many blocks, as square as the grid allows.
Dim3 corner_of(const Dim3& grid, uint64_t max_blocks);

}  // namespace warpglass::whatif
