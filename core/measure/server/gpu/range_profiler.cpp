#include "core/measure/server/gpu/range_profiler.h"

#include <cupti_activity.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>

#include <atomic>
#include <cstdlib>

#include "core/measure/server/gpu/cupti.h"

namespace warpglass::measure {
namespace {

constexpr uint32_t kMaxPasses = 256;

/// Reserves the GPU's counters for this process during its lifetime.
class RangeProfiler {
 public:
  explicit RangeProfiler(CUcontext context) {
    CUpti_RangeProfiler_Enable_Params enable{.structSize = CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE,
                                             .ctx = context};
    WARPGLASS_CUPTI(cuptiRangeProfilerEnable, &enable);
    object_ = enable.pRangeProfilerObject;
  }
  ~RangeProfiler() {
    CUpti_RangeProfiler_Disable_Params disable{.structSize = CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                               .pRangeProfilerObject = object_};
    disable_.call(&disable);
  }
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  void configure(const MetricPlan& plan) {
    std::vector<const char*> names = plan.metrics();
    CUpti_RangeProfiler_GetCounterDataSize_Params size{
        .structSize = CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
        .pRangeProfilerObject = object_,
        .pMetricNames = names.data(),
        .numMetrics = names.size(),
        .maxNumOfRanges = 1,
        .maxNumRangeTreeNodes = 1};
    WARPGLASS_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
    image_.resize(size.counterDataSize);
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params clear{
        .structSize = CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE,
        .pRangeProfilerObject = object_,
        .counterDataSize = image_.size(),
        .pCounterData = image_.data()};
    WARPGLASS_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &clear);
    // Replaying is left to us, since CUPTI's own replay would find the caches warm.
    CUpti_RangeProfiler_SetConfig_Params config{
        .structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
        .pRangeProfilerObject = object_,
        .configSize = plan.config().size(),
        .pConfig = plan.config().data(),
        .counterDataImageSize = image_.size(),
        .pCounterDataImage = image_.data(),
        .range = CUPTI_AutoRange,
        .replayMode = CUPTI_UserReplay,
        .maxRangesPerPass = 1,
        .numNestingLevels = 1,
        .minNestingLevel = 1,
        .targetNestingLevel = 1};
    WARPGLASS_CUPTI(cuptiRangeProfilerSetConfig, &config);
  }

  /// Returns whether that was the last pass.
  bool run_pass(const std::function<void()>& run) {
    CUpti_RangeProfiler_Start_Params start{.structSize = CUpti_RangeProfiler_Start_Params_STRUCT_SIZE,
                                           .pRangeProfilerObject = object_};
    WARPGLASS_CUPTI(cuptiRangeProfilerStart, &start);
    run();
    CUpti_RangeProfiler_Stop_Params stop{.structSize = CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE,
                                         .pRangeProfilerObject = object_};
    WARPGLASS_CUPTI(cuptiRangeProfilerStop, &stop);
    return stop.isAllPassSubmitted != 0;
  }

  std::span<const uint8_t> decode() {
    CUpti_RangeProfiler_DecodeData_Params data{
        .structSize = CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE, .pRangeProfilerObject = object_};
    WARPGLASS_CUPTI(cuptiRangeProfilerDecodeData, &data);
    CUpti_RangeProfiler_GetCounterDataInfo_Params info{
        .structSize = CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE,
        .pCounterDataImage = image_.data(),
        .counterDataImageSize = image_.size()};
    WARPGLASS_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &info);
    if (data.numOfRangeDropped != 0 || info.numTotalRanges != 1) {
      fail_machine(fmt::format("CUPTI recorded {} kernels and dropped {}, but exactly one was launched",
                               info.numTotalRanges, data.numOfRangeDropped));
    }
    return image_;
  }

 private:
  Symbol<decltype(cuptiRangeProfilerDisable)> disable_ =
      WARPGLASS_SYMBOL(cupti_library(), cuptiRangeProfilerDisable);
  CUpti_RangeProfiler_Object* object_ = nullptr;
  std::vector<uint8_t> image_;
};

std::atomic<int64_t> latest_carve_out = -1;

void lend_activity_buffer(uint8_t** buffer, size_t* size, size_t* max_records) {
  *size = 64 << 10;
  *buffer = static_cast<uint8_t*>(std::calloc(*size, 1));
  *max_records = 0;
}

// Later versions of the kernel's record only add members.
void read_activity_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t filled) {
  CUpti_Activity* record = nullptr;
  while (WARPGLASS_TRY_CUPTI(cuptiActivityGetNextRecord, buffer, filled, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
      latest_carve_out = reinterpret_cast<CUpti_ActivityKernel9*>(record)->sharedMemoryExecuted;
  }
  std::free(buffer);
}

}  // namespace

MetricPlan plan_for(const OpenGpu& gpu, const std::string& chip) {
  CUpti_Profiler_GetCounterAvailability_Params request{
      .structSize = CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE, .ctx = gpu.context};
  WARPGLASS_CUPTI(cuptiProfilerGetCounterAvailability, &request);
  std::vector<uint8_t> availability(request.counterAvailabilityImageSize);
  request.pCounterAvailabilityImage = availability.data();
  WARPGLASS_CUPTI(cuptiProfilerGetCounterAvailability, &request);
  return {chip, availability};
}

Collection collect_counters(const OpenGpu& gpu, const MetricPlan& plan,
                            const std::function<void(uint32_t pass)>& prepare,
                            const std::function<void()>& run) {
  RangeProfiler profiler(gpu.context);
  profiler.configure(plan);
  uint32_t passes = 0;
  do {
    if (passes == kMaxPasses)
      fail_machine(fmt::format("CUPTI had not collected all counters after {} passes", passes));
    prepare(passes++);
  } while (!profiler.run_pass(run));
  return {plan.evaluate(profiler.decode()), passes};
}

int64_t observe_carve_out(const std::function<void()>& run) {
  latest_carve_out = -1;
  const bool is_observed =
      WARPGLASS_TRY_CUPTI(cuptiActivityRegisterCallbacks, lend_activity_buffer, read_activity_buffer) ==
          CUPTI_SUCCESS &&
      WARPGLASS_TRY_CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_KERNEL) == CUPTI_SUCCESS;
  run();
  if (is_observed) {
    WARPGLASS_CUPTI(cuptiActivityDisable, CUPTI_ACTIVITY_KIND_KERNEL);
    WARPGLASS_CUPTI(cuptiActivityFlushAll, uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED});
  }
  return latest_carve_out;
}

}  // namespace warpglass::measure
