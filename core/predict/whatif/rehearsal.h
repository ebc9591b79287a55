#pragma once

#include <functional>
#include <map>

#include "core/predict/whatif/variant.h"
#include "core/sim/events/unobserved.h"
#include "core/sim/gpu.h"

// A what-if learns what it needs from a run with no analyses, of as few launches and blocks as will do.
namespace warpglass::whatif {

/// Sees all the requests of a launch: as a census if its blocks are independent, and otherwise from a timed
/// run. Workers call it concurrently.
class EveryBlock : public events::Unobserved, public sim::CensusObserver {
 public:
  void end_class(unsigned /*worker*/, const sim::BlockClass& /*blocks*/,
                 std::span<const uint64_t> /*warp_steps*/) override {}
  virtual void end_launch() {}
};

struct ObservedLaunch {
  events::Observer* observer = nullptr;
  /// The corner of the grid that is to run; blocks are numbered within it. It becomes the whole grid where
  /// blocks may wait for each other, or where only a timed run can make what later launches need.
  Dim3 corner{};
  EveryBlock* every_block = nullptr;  ///< The observer, if it is one.
};

/// Runs the launches that are observed, and those that make their data or the contents of `wanted`. A fault
/// or a hang is left for the prediction to report. Returns the Gpu, with its memory as they left it.
std::unique_ptr<sim::Gpu> rehearse(const Request& request, const Job& job,
                                   const std::vector<PlannedLaunch>& plan,
                                   std::map<size_t, ObservedLaunch>& observed, unsigned threads,
                                   sim::BufferSet wanted = 0);

/// The same for whole grids, with an observer for each launch's index.
void rehearse_every_block(const Request& request, const Job& job, const std::vector<PlannedLaunch>& plan,
                          const std::map<size_t, EveryBlock*>& observers);

/// A corner of at most so many blocks, as square as the grid allows.
Dim3 corner_of(const Dim3& grid, uint64_t max_blocks);

}  // namespace warpglass::whatif
