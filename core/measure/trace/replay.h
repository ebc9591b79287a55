#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/device/occupancy.h"
#include "core/measure/protocol.h"
#include "core/measure/trace/trace_plan.h"
#include "core/report/report.h"

namespace warpglass::measure {

/// Feeds the logs of a job's launches, in order, through the model's caches to the analyses of a prediction.
class Replay {
 public:
  /// The job and the plan must outlive it. `buffer_bytes` has the size of each buffer on the GPU.
  Replay(const Job& job, const TracePlan& plan, const device::Device& device,
         std::vector<uint64_t> buffer_bytes, uint32_t clock_khz, uint64_t max_lock_spans);
  ~Replay();

  /// Analyses the launch's log, and fills in `measurement.trace`. `next_chunk` returns the log's next words.
  /// The occupancy sizes L1. Throws a Failure.
  report::Kernel run(size_t launch, const device::Occupancy& occupancy, const Logged& logged,
                     const std::function<std::string()>& next_chunk);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace warpglass::measure
