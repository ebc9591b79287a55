#include "core/predict/job.h"

#include <map>

#include "core/compile/registers.h"
#include "core/device/device_file.h"
#include "core/launch/bind.h"

namespace warpglass {

Job prepare_job(const launch::LaunchFile& file, const std::stop_token& stop) {
  Job job{.device = device::load_device(file.device, file.settings, file.locations)};
  const uint32_t capability = job.device.compute_capability;
  std::vector<std::string> kernels;
  kernels.reserve(file.launches.size());
  for (const launch::LaunchSpec& launch : file.launches) kernels.push_back(launch.kernel);
  job.source = compile::open_source(file.source, file.compile, capability, kernels, stop);
  job.workload = launch::bind_workload(file, job.source);

  std::map<uint32_t, std::optional<compile::RegisterUse>> uses;
  for (launch::BoundLaunch& launch : job.workload.launches) {
    if (launch.registers_origin == "launch") continue;
    const uint32_t function = launch.kernel.function;
    if (!uses.contains(function))
      uses[function] = compile::register_use(job.source, function, capability, stop);
    if (const auto& use = uses[function]) {
      launch.registers = use->registers;
      launch.spill_bytes = use->spill_bytes;
      launch.registers_origin = "ptxas";
    }
  }
  return job;
}

}  // namespace warpglass
