#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/device/occupancy.h"
#include "core/sim/census/census.h"
#include "core/sim/events/launch_info.h"
#include "core/sim/hazards/check.h"
#include "core/sim/program.h"
#include "core/sim/run.h"

namespace warpglass::sim {

/// The modelled device. Its memory and its L2 persist from one launch to the next.
class Gpu {
 public:
  Gpu(const device::Device& device, const launch::Workload& workload, unsigned threads);
  ~Gpu();

  const device::Device& device() const;
  cache::L2& l2();

  /// Throws InputError if a block does not fit an SM.
  device::Occupancy occupancy(const Program& program, const launch::BoundLaunch& launch) const;

  /// Describes the instructions, buffers and caches that the launch's events refer to.
  events::LaunchInfo describe(const Program& program, const launch::BoundLaunch& launch) const;

  /// The observer is called with worker numbers below `threads`. Throws InputError or Cancelled.
  Outcome run(const Program& program, const launch::BoundLaunch& launch, events::Observer& observer,
              const RunOptions& options);

  /// Accounts for every block of a program that `has_independent_blocks`, and changes nothing. `on_progress`
  /// is called on this thread while no other runs. Throws InputError or Cancelled.
  CensusOutcome take_census(const Program& program, const launch::BoundLaunch& launch,
                            CensusObserver& observer, const RunOptions& options,
                            const std::function<void(const CensusTally&)>& on_progress);

  /// Executes a few blocks of a launch that has not run yet, and changes nothing. Throws InputError.
  std::vector<hazards::Hazard> find_hazards(const ptx::Module& module, const Program& program,
                                            const launch::BoundLaunch& launch, uint64_t seed,
                                            const hazards::WithValues& with_values);

  /// Runs tasks on the threads that model the SMs.
  void run_tasks(uint32_t count, const std::function<void(uint32_t task)>& task);

  /// A buffer's bytes; for an `auto` buffer, up to the last one written. They are correct only if every
  /// launch was decoded with that buffer in `wanted`.
  std::vector<std::byte> read(size_t buffer) const;

  /// Replaces one of the workload's buffers, or the heap, between launches, as a program's cudaMalloc does.
  /// The caches see it at byte `start`. The caller owns `contents`, which must extend to the end of a line.
  void map_buffer(size_t index, launch::Buffer buffer, uint64_t start, std::byte* contents);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

device::BlockNeeds needs_of(const Program& program, const launch::BoundLaunch& launch);

/// PTX for a target below sm_70 keeps Pascal's scheduling on every GPU, unless the user sets `scheduling`.
bool runs_in_lockstep(const Program& program, const device::Device& device);

class Memory;

/// As Gpu::describe, for a launch that ran elsewhere.
events::LaunchInfo describe_launch(const Program& program, const launch::BoundLaunch& launch,
                                   const device::Device& device, const device::Occupancy& resident,
                                   Memory& memory);

}  // namespace warpglass::sim
