#include "core/plan.h"

#include <algorithm>

#include "core/support/errors.h"

namespace warpglass {

std::vector<PlannedLaunch> plan_launches(const Job& job, exec::Origins wanted) {
  const auto& launches = job.workload.launches;
  std::vector<PlannedLaunch> plan(launches.size());
  const bool has_defaults = std::ranges::any_of(job.workload.buffers, &launch::Buffer::has_default_fill);
  exec::Origins deciding = 0;
  for (size_t index = launches.size(); index-- > 0;) {
    exec::Program& program = plan[index].program;
    program = exec::decode(job.source.module, job.workload, launches[index], wanted);
    wanted |= program.read & exec::origin::kBuffers;
    deciding |= program.deciding & exec::origin::kBuffers;
    program.tracks_definedness = has_defaults && deciding != 0;
  }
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
