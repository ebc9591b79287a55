#include "core/predict/plan.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/device/device_file.h"
#include "core/launch/missing_contents.h"
#include "core/predict/launch_runner.h"
#include "core/sim/gpu.h"

namespace warpglass {

PlannedLaunch plan_launch(const ptx::Module& module, const launch::Workload& workload,
                          const launch::BoundLaunch& launch, const device::Device& device,
                          sim::BufferSet wanted) {
  // Programs make many small launches, which are not worth decoding twice.
  constexpr double kMinThreads = 16384;
  const double threads = static_cast<double>(volume(launch.grid)) * static_cast<double>(volume(launch.block));
  PlannedLaunch planned{sim::decode(module, workload, launch, device, wanted)};
  const bool computes_values = wanted == sim::origin::kAnywhere || (planned.program.written & wanted) != 0;
  if (computes_values && threads >= kMinThreads && sampling::may_be_large(planned.program, launch))
    planned.trace_only = sim::decode(module, workload, launch, device, 0);
  return planned;
}

std::vector<PlannedLaunch> plan_launches(const Job& job, sim::BufferSet wanted) {
  const auto& launches = job.workload.launches;
  std::vector<PlannedLaunch> plan(launches.size());
  const bool has_defaults = std::ranges::any_of(job.workload.buffers, &launch::Buffer::has_default_fill);
  sim::BufferSet deciding = 0;
  for (size_t index = launches.size(); index-- > 0;) {
    auto& [program, trace_only] = plan[index] =
        plan_launch(job.source.module, job.workload, launches[index], job.device, wanted);
    wanted |= program.read & sim::origin::kBuffers;
    deciding |= program.deciding & sim::origin::kBuffers;
    program.tracks_definedness = has_defaults && deciding != 0;
    if (trace_only) trace_only->tracks_definedness = program.tracks_definedness;
  }
  return plan;
}

void check_contents_given(const Job& job, const std::stop_token& stop) {
  constexpr uint64_t kMaxSteps = 100'000'000;
  sim::BufferSet defaults = 0;
  for (size_t buffer = 0; buffer < job.workload.buffers.size(); ++buffer) {
    if (job.workload.buffers[buffer].has_default_fill) defaults |= sim::origin::of_buffer(buffer);
  }
  try {
    std::vector<PlannedLaunch> plan = defaults != 0 ? plan_launches(job, 0) : std::vector<PlannedLaunch>();
    while (!plan.empty() && (plan.back().program.addressing & sim::origin::kBuffers) == 0) plan.pop_back();
    if (std::ranges::none_of(plan,
                             [&](const PlannedLaunch& one) { return (one.program.read & defaults) != 0; }))
      return;

    sim::Gpu gpu(job.device, job.workload, 1);
    LaunchRunner runner(gpu, 1, {}, stop);
    bool has_time = true;
    const auto goes_on = [&](const sim::Tally& tally) { return has_time = tally.steps < kMaxSteps; };
    for (size_t index = 0; index < plan.size() && has_time; ++index) {
      if (runner.execute(plan[index].program, job.workload.launches[index], goes_on).status !=
          report::Status::completed)
        return;
    }
  } catch (const launch::MissingContents&) {
    throw;
  } catch (const InputError&) {
    return;  // a GPU runs kernels that the model cannot
  }
}

std::optional<std::string> refusal_of(const ptx::Module& module, const ptx::Signature& kernel) {
  launch::Workload workload;
  for (const ptx::Variable& variable : module.variables) {
    workload.buffer_of_variable.emplace_back(workload.buffers.size());
    workload.buffers.push_back({.name = variable.name});
  }
  // A null pointer could point anywhere, and would tie every load to every store.
  std::vector<std::byte> parameters(kernel.parameter_bytes);
  for (const ptx::Parameter& parameter : kernel.parameters) {
    const uint64_t address = launch::buffer_address(workload.buffers.size());
    if (parameter.kind != ptx::Parameter::Kind::pointer || parameter.bytes != sizeof address) continue;
    std::ranges::copy(std::as_bytes(std::span(&address, 1)), &parameters[parameter.offset]);
    workload.buffers.push_back({.name = parameter.name});
  }
  try {
    sim::decode(module, workload, {.kernel = kernel, .parameters = parameters},
                device::load_device(device::preset_names().front()), 0);
    return std::nullopt;
  } catch (const InputError& refusal) {
    return refusal.what();
  }
}

}  // namespace warpglass
