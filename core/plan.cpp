#include "core/plan.h"

#include <algorithm>
#include <set>

#include "core/support/errors.h"

namespace warpglass {
namespace {

/// Follows default fills forward, through the launches that make other buffers out of them.
void find_deciding_defaults(const launch::Workload& workload, std::vector<PlannedLaunch>& plan) {
  std::vector<std::set<std::string>> made_from(workload.buffers.size());
  for (size_t buffer = 0; buffer < made_from.size(); ++buffer) {
    if (workload.buffers[buffer].has_default_fill) made_from[buffer] = {workload.buffers[buffer].name};
  }
  const auto defaults_in = [&](exec::Origins origins) {
    std::set<std::string> names;
    for (size_t buffer = 0; buffer < made_from.size(); ++buffer) {
      if ((origins & exec::origin::of_buffer(buffer)) != 0)
        names.insert(made_from[buffer].begin(), made_from[buffer].end());
    }
    return names;
  };
  for (PlannedLaunch& launch : plan) {
    const auto deciding = defaults_in(launch.program.deciding);
    launch.deciding_defaults.assign(deciding.begin(), deciding.end());
    const auto inputs = defaults_in(launch.program.read);
    for (size_t buffer = 0; buffer < made_from.size(); ++buffer) {
      if ((launch.program.written & exec::origin::of_buffer(buffer)) != 0) made_from[buffer] = inputs;
    }
  }
}

}  // namespace

std::vector<PlannedLaunch> plan_launches(const Job& job, exec::Origins wanted) {
  const auto& launches = job.workload.launches;
  std::vector<PlannedLaunch> plan(launches.size());
  for (size_t index = launches.size(); index-- > 0;) {
    plan[index].program = exec::decode(job.source.module, job.workload, launches[index], wanted);
    wanted |= plan[index].program.read & exec::origin::kBuffers;
  }
  find_deciding_defaults(job.workload, plan);
  return plan;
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
    exec::decode(module, workload, {.kernel = kernel, .parameters = parameters}, 0);
    return std::nullopt;
  } catch (const InputError& refusal) {
    return refusal.what();
  }
}

}  // namespace warpglass
