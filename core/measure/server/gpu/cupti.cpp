#include "core/measure/server/gpu/cupti.h"

#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <cupti_version.h>

#include <filesystem>

#include "core/compile/tools.h"

namespace warpglass::measure {
namespace {

constexpr int kOldestCupti = 12;
constexpr auto kWithoutCounters = " `--trace --no-counters` works without them.";

void* find_cupti(int driver_version) {
  namespace fs = std::filesystem;
  std::vector<fs::path> folders{"", fs::read_symlink("/proc/self/exe").parent_path()};
  std::vector<fs::path> toolkits{compile::environment("CUDA_HOME")};
  if (const auto nvcc = compile::find_tool("nvcc")) toolkits.push_back(fs::weakly_canonical(*nvcc) / "../..");
  toolkits.emplace_back("/usr/local/cuda");
  for (const fs::path& toolkit : toolkits) {
    for (const char* folder : {"lib64", "extras/CUPTI/lib64", "lib"}) {
      if (!toolkit.empty()) folders.push_back((toolkit / folder).lexically_normal());
    }
  }
  for (int major = driver_version / 1000; major >= kOldestCupti; --major) {
    for (const fs::path& folder : folders) {
      if (void* library = open_cupti(folder / fmt::format("libcupti.so.{}", major))) return library;
    }
  }
  if (driver_version / 1000 < kOldestCupti)
    fail_machine(fmt::format("the NVIDIA driver is too old for the counters: it must support CUDA 12.6.{}",
                             kWithoutCounters));
  fail_machine(fmt::format(
      "CUPTI (libcupti.so.{}), which reads the counters, was not found. Set CUDA_HOME to a CUDA Toolkit, or "
      "copy it with libnvperf_host.so and libnvperf_target.so to the folder of `warpglass`.{}",
      driver_version / 1000, kWithoutCounters));
}

const char* cupti_remedy(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "no permission to read the GPU's counters (ERR_NVGPUCTRPERM). Run as root, in a container with "
             "--cap-add SYS_ADMIN, or have the host load the driver with "
             "NVreg_RestrictProfilingToAdminUsers=0.";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "no permission to read the counters of this virtual GPU. Have its host enable profiling for it.";
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
      return "the GPU's counters are busy. Stop the other profiler, or pause DCGM with `dcgmi profile "
             "--pause`.";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support the counters of this virtual GPU.";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
      return "CUPTI does not support counters under confidential computing.";
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support the counters of this MIG instance; use a whole GPU.";
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support counters under SLI; turn it off.";
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED: return "CUPTI does not support the counters of mining cards.";
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
      return "CUPTI does not support counters under this version of WSL; update Windows and its NVIDIA "
             "driver.";
    case CUPTI_ERROR_INVALID_CHIP_NAME:
    case CUPTI_ERROR_NOT_SUPPORTED:
      return "this CUPTI does not support the GPU's counters. They need compute capability 7.5 or later, and "
             "a toolkit no older than the GPU.";
    default: return nullptr;
  }
}

CUptiResult lack_of_support(const CUpti_Profiler_DeviceSupported_Params& support) {
  if (support.isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED) return CUPTI_SUCCESS;
  if (support.vGpu == CUPTI_PROFILER_CONFIGURATION_DISABLED)
    return CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES;
  for (const auto& [level, result] :
       {std::pair{support.vGpu, CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED},
        std::pair{support.confidentialCompute, CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED},
        std::pair{support.sli, CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED},
        std::pair{support.cmp, CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED},
        std::pair{support.wsl, CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED}}) {
    if (level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED) return result;
  }
  return CUPTI_ERROR_NOT_SUPPORTED;
}

}  // namespace

// CUPTI asks the loader for these by their bare names, which finds those that are already loaded.
void* open_cupti(const std::filesystem::path& file) {
  if (std::error_code error; file.has_parent_path() && std::filesystem::exists(file, error)) {
    for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"})
      dlopen((file.parent_path() / name).c_str(), RTLD_NOW);
  }
  return dlopen(file.c_str(), RTLD_NOW);
}

void* cupti_library(int driver_version) {
  static void* const library = find_cupti(driver_version);
  return library;
}

void check_cupti(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return;
  if (const char* remedy = cupti_remedy(result)) fail_machine(fmt::format("{}{}", remedy, kWithoutCounters));
  const char* text = nullptr;
  WARPGLASS_TRY_CUPTI(cuptiGetResultString, result, &text);
  fail_machine(fmt::format("CUPTI failed in {}: {} ({}). Check that it is no newer than the driver.", call,
                           text != nullptr ? text : "an unknown error", static_cast<int>(result)));
}

std::string start_profiling(OpenGpu& gpu) {
  cupti_library(gpu.driver_version);
  CUpti_Profiler_Initialize_Params start{.structSize = CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
  WARPGLASS_CUPTI(cuptiProfilerInitialize, &start);
  CUpti_Profiler_DeviceSupported_Params support{
      .structSize = CUpti_Profiler_DeviceSupported_Params_STRUCT_SIZE,
      .cuDevice = gpu.device,
      .api = CUPTI_PROFILER_RANGE_PROFILING};
  WARPGLASS_CUPTI(cuptiProfilerDeviceSupported, &support);
  check_cupti(lack_of_support(support), "");

  uint32_t version = 0;
  WARPGLASS_CUPTI(cuptiGetVersion, &version);
  gpu.facts.software += fmt::format(" and CUPTI version {}", version);
  CUpti_Device_GetChipName_Params chip{.structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE,
                                       .deviceIndex = gpu.index};
  WARPGLASS_CUPTI(cuptiDeviceGetChipName, &chip);
  return chip.pChipName;
}

}  // namespace warpglass::measure
