// A stand-in for the driver and CUPTI. It computes nothing, and notes each call in the file $DOUBLE_LOG.
// DOUBLE_FAIL=FUNCTION:HOW[:SKIP] makes a function fail, after SKIP calls, with a number, "crash" or "hang".
// Any kernel adds one to the word that its first parameter points at, or for `chase` that word's target.

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>
#include <cupti_version.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

// NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr): the names and addresses are CUDA's
namespace {

constexpr size_t kPasses = 3;
constexpr auto kSassMetrics = std::to_array<std::string_view>(
    {"smsp__sass_sectors_mem_global", "smsp__sass_inst_executed_op_global_ld",
     "smsp__sass_inst_executed_op_global_st", "smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared"});
size_t passes_run = 0;
int evaluations = 0;
unsigned first_location = 0;

void note(const std::string& text) {
  const char* path = std::getenv("DOUBLE_LOG");
  if (FILE* log = path != nullptr ? std::fopen(path, "a") : nullptr) {
    std::fprintf(log, "%s\n", text.c_str());
    std::fclose(log);
  }
}

int enter(const std::string& function) {
  note(function);
  static int calls = 0;
  const char* setting = std::getenv("DOUBLE_FAIL");
  if (setting == nullptr || !std::string(setting).starts_with(function + ":")) return 0;
  const std::string how = setting + function.size() + 1;
  if (how.find(':') != std::string::npos && calls++ < std::stoi(how.substr(how.find(':') + 1))) return 0;
  if (how.starts_with("crash")) std::raise(SIGKILL);
  while (how.starts_with("hang")) pause();
  return std::stoi(how);
}

void run(CUfunction function, void** parameters) {
  const std::string name = reinterpret_cast<const char*>(function);
  if (name == "warpglass_evict") return note("evict");
  auto* word = *static_cast<uint32_t**>(parameters[0]);
  if (name == "chase") word = *reinterpret_cast<uint32_t**>(word);
  note("kernel saw " + std::to_string((*word)++));
  std::printf("printed\n");
}

int attribute(CUdevice_attribute wanted) {
  const char* sms = std::getenv("DOUBLE_SMS");
  switch (wanted) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 9;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return sms != nullptr ? std::stoi(sms) : 132;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 65536;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return (sms != nullptr ? 150 : 228) << 10;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 1 << 20;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 1'250'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 5120;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'000'000;
    default: return 0;
  }
}

void load(CUmodule* module, const void* image) {
  static char handle;
  *module = reinterpret_cast<CUmodule>(&handle);
  if (const char* location = std::strstr(static_cast<const char*>(image), ".loc 1 "))
    first_location = std::stoi(location + std::strlen(".loc 1 "));
}

void* at(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

}  // namespace

#define DOUBLE(Result, name, parameters, ...)                              \
  Result name parameters {                                                 \
    if (const int error = enter(#name)) return static_cast<Result>(error); \
    __VA_ARGS__;                                                           \
    return {};                                                             \
  }
#define DRIVER(name, parameters, ...) DOUBLE(CUresult, name, parameters, __VA_ARGS__)
#define CUPTI(name, Parameters, ...) DOUBLE(CUptiResult, name, ([[maybe_unused]] Parameters * p), __VA_ARGS__)

// clang-format off
DRIVER(cuInit, (unsigned))
DRIVER(cuGetErrorString, (CUresult, const char** text), *text = "a made-up error")
DRIVER(cuDriverGetVersion, (int* version), *version = 13000)
DRIVER(cuDeviceGetCount, (int* count), *count = 1)
DRIVER(cuDeviceGet, (CUdevice* device, int), *device = 0)
DRIVER(cuDeviceGetName, (char* name, int size, CUdevice), std::snprintf(name, size, "NVIDIA H200 double"))
DRIVER(cuDeviceGetAttribute, (int* value, CUdevice_attribute wanted, CUdevice), *value = attribute(wanted))
DRIVER(cuDevicePrimaryCtxRetain, (CUcontext*, CUdevice))
DRIVER(cuCtxSetCurrent, (CUcontext))
DRIVER(cuCtxSynchronize, ())
DRIVER(cuModuleLoadDataEx, (CUmodule* module, const void* image, unsigned, CUjit_option*, void**), load(module, image))
DRIVER(cuModuleUnload, (CUmodule))
DRIVER(cuModuleGetFunction, (CUfunction* function, CUmodule, const char* name),
       *function = reinterpret_cast<CUfunction>(const_cast<char*>(name)))
DRIVER(cuModuleGetGlobal, (CUdeviceptr* address, size_t* bytes, CUmodule, const char* name),
       static std::map<std::string, uint64_t[16]> variables;
       *address = reinterpret_cast<CUdeviceptr>(variables[name]); *bytes = 128)
DRIVER(cuFuncGetAttribute, (int* value, CUfunction_attribute wanted, CUfunction),
       *value = wanted == CU_FUNC_ATTRIBUTE_NUM_REGS ? 18 : 0)
DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int* blocks, CUfunction, int, size_t), *blocks = 32)
DRIVER(cuMemAlloc, (CUdeviceptr* address, size_t bytes), note("allocated " + std::to_string(bytes));
       *address = reinterpret_cast<CUdeviceptr>(std::memset(std::malloc(bytes), 0xEE, bytes)))
DRIVER(cuMemFree, (CUdeviceptr address), std::free(at(address)))
DRIVER(cuMemGetInfo, (size_t* unused, size_t* total), *unused = 0; *total = 1 << 30)
DRIVER(cuMemsetD8, (CUdeviceptr to, unsigned char value, size_t bytes), std::memset(at(to), value, bytes))
DRIVER(cuMemcpyHtoD, (CUdeviceptr to, const void* from, size_t bytes), std::memcpy(at(to), from, bytes))
DRIVER(cuMemcpyDtoH, (void* to, CUdeviceptr from, size_t bytes), std::memcpy(to, at(from), bytes))
DRIVER(cuMemcpyDtoD, (CUdeviceptr to, CUdeviceptr from, size_t bytes), std::memcpy(at(to), at(from), bytes))
DRIVER(cuLaunchKernel, (CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream, void** parameters, void**), run(function, parameters))
DRIVER(cuLaunchCooperativeKernel, (CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   unsigned, CUstream, void** parameters), run(function, parameters))

DOUBLE(CUptiResult, cuptiGetVersion, (uint32_t* version), *version = 1)
DOUBLE(CUptiResult, cuptiGetResultString, (CUptiResult, const char** text), *text = "a made-up error")
CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params)
CUPTI(cuptiProfilerDeviceSupported, CUpti_Profiler_DeviceSupported_Params,
      p->isSupported = p->vGpu = std::getenv("DOUBLE_VIRTUAL") != nullptr ? CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED
                                                                        : CUPTI_PROFILER_CONFIGURATION_SUPPORTED)
CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, p->pChipName = "GH100")
CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params, p->counterAvailabilityImageSize = 8)
CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params)
CUPTI(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params)
CUPTI(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params)
CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
      for (size_t index = 0; index < p->numMetrics && std::getenv("DOUBLE_NO_THROUGHPUT") != nullptr; ++index)
        if (std::strstr(p->ppMetricNames[index], "throughput") != nullptr) return CUPTI_ERROR_INVALID_METRIC_NAME)
CUPTI(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params, p->configImageSize = 8)
CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params)
CUPTI(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params, p->numOfPasses = kPasses)
CUPTI(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
      const double value = evaluations++ == 0 ? 900 : 100 + evaluations;
      for (size_t index = 0; index < p->numMetrics; ++index) p->pMetricValues[index] = value)
CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params)
CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params)
CUPTI(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params, p->counterDataSize = 8)
CUPTI(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params)
CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params)
CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params)
CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, p->isAllPassSubmitted = ++passes_run % kPasses == 0)
CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
      p->numOfRangeDropped = std::getenv("DOUBLE_DROPS") != nullptr ? 1 : 0)
CUPTI(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params, p->numTotalRanges = 1)

DOUBLE(CUptiResult, cuptiActivityRegisterCallbacks, (CUpti_BuffersCallbackRequestFunc, CUpti_BuffersCallbackCompleteFunc),
       return CUPTI_ERROR_NOT_SUPPORTED)
DOUBLE(CUptiResult, cuptiSubscribe, (CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*))
DOUBLE(CUptiResult, cuptiEnableCallback, (uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain, CUpti_CallbackId))
DOUBLE(CUptiResult, cuptiUnsubscribe, (CUpti_SubscriberHandle))
CUPTI(cuptiSassMetricsGetProperties, CUpti_SassMetrics_GetProperties_Params,
      p->metric.metricId = std::ranges::find(kSassMetrics, p->pMetricName) - kSassMetrics.begin();
      if (p->metric.metricId == kSassMetrics.size()) return CUPTI_ERROR_INVALID_METRIC_NAME)
CUPTI(cuptiSassMetricsSetConfig, CUpti_SassMetricsSetConfig_Params)
CUPTI(cuptiSassMetricsEnable, CUpti_SassMetricsEnable_Params)
CUPTI(cuptiSassMetricsDisable, CUpti_SassMetricsDisable_Params)
CUPTI(cuptiSassMetricsGetDataProperties, CUpti_SassMetricsGetDataProperties_Params,
      p->numOfPatchedInstructionRecords = std::getenv("DOUBLE_UNPATCHED") != nullptr ? 0 : 2; p->numOfInstances = 2)
// A load of 77 sectors and a store of 5.
CUPTI(cuptiSassMetricsFlushData, CUpti_SassMetricsFlushData_Params,
      for (uint32_t index = 0; index < 2; ++index) {
        CUpti_SassMetrics_Data& record = p->pMetricsData[index];
        record.functionName = "bump"; record.pcOffset = 16 * index;
        record.pInstanceValues[0].value = index == 0 ? 77 : 5;
        record.pInstanceValues[1].metricId = 1 + index; record.pInstanceValues[1].value = 1;
      })
CUPTI(cuptiGetSassToSourceCorrelation, CUpti_GetSassToSourceCorrelationParams, p->lineNumber = first_location)
// clang-format on
// NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr)
