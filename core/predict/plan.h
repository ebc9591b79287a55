#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/predict/job.h"
#include "core/sim/program.h"

namespace warpglass {

struct PlannedLaunch {
  sim::Program program;
  /// For a launch that may be sampled although values are wanted of it: the same with none wanted.
  std::optional<sim::Program> trace_only;
};

/// Decodes a launch to compute the contents of `wanted`. Throws InputError.
PlannedLaunch plan_launch(const ptx::Module& module, const launch::Workload& workload,
                          const launch::BoundLaunch& launch, const device::Device& device,
                          sim::BufferSet wanted);

/// Decodes each launch to compute what it, the launches after it, and the caller need. Throws InputError.
std::vector<PlannedLaunch> plan_launches(const Job& job, sim::BufferSet wanted);

/// For launches that will run on a GPU. Throws launch::MissingContents as a prediction would, if that shows
/// within a few seconds of executing them.
void check_contents_given(const Job& job, const std::stop_token& stop);

/// Why the executor cannot run this kernel, with FILE:LINE; nothing if it can.
std::optional<std::string> refusal_of(const ptx::Module& module, const ptx::Signature& kernel);

}  // namespace warpglass
