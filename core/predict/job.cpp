#include "core/predict/job.h"

#include <iterator>
#include <map>

#include "core/base/parallel.h"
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
  for (const launch::BoundLaunch& launch : job.workload.launches) assemblies[launch.kernel.function];
  for_each_in_parallel(assemblies.size(), [&](size_t index) {
    auto& [function, assembly] = *std::next(assemblies.begin(), static_cast<ptrdiff_t>(index));
    assembly = compile::assemble(job.source, function, capability, stop);
  });
  for (launch::BoundLaunch& launch : job.workload.launches) {
    if (const auto& assembly = assemblies[launch.kernel.function]) launch::bind_assembly(*assembly, launch);
  }
  return job;
}

}  // namespace warpglass
