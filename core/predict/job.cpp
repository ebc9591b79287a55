#include "core/predict/job.h"

#include <map>

#include "core/compile/assembly.h"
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

  std::map<uint32_t, std::optional<compile::Assembly>> assemblies;
  for (launch::BoundLaunch& launch : job.workload.launches) {
    const auto [entry, is_new] = assemblies.try_emplace(launch.kernel.function);
    if (is_new) entry->second = compile::assemble(job.source, launch.kernel.function, capability, stop);
    if (entry->second) launch::bind_assembly(*entry->second, launch);
  }
  return job;
}

}  // namespace warpglass
