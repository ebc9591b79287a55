#include "core/measure/server/gpu/metric_plan.h"

#include <cupti_profiler_host.h>

#include <array>
#include <cmath>

#include "core/measure/server/gpu/cupti.h"

namespace warpglass::measure {
namespace {

using namespace report::counter;

struct WantedCounter {
  const char* name;
  const char* other_name = nullptr;  ///< For chips that lack the first name.
};

constexpr auto kWantedCounters = std::to_array<WantedCounter>({
    {"gpu__time_duration.sum"},
    {kLoadRequests},
    {kStoreRequests},
    {kAtomicRequests},
    {kReductionRequests},
    {kLocalLoadRequests},
    {kLocalStoreRequests},
    {kLoadSectors},
    {kStoreSectors},
    {kAtomicSectors},
    {kReductionSectors},
    {kLocalLoadSectors},
    {kLocalStoreSectors},
    {kLoadHits},
    {kStoreHits},
    {kL1HitRate},
    {kL2Reads},
    {kL2Writes},
    {kL2Atomics},
    {kL2Reductions},
    {kL2ReadHits},
    {kL2HitRate},
    {kDramRead, "dram__bytes_op_read.sum"},
    {kDramWritten, "dram__bytes_op_write.sum"},
    {kSharedLoads},
    {kSharedStores},
    {kSharedAtomics},
    {kMatrixLoads},
    {kMatrixStores, "smsp__sass_inst_executed_op_shared_stsm.sum"},
    {kAsyncCopies},
    {kActiveLanes},
    {kDivergentBranches},
});

}  // namespace

MetricPlan::MetricPlan(const std::string& chip, std::span<const uint8_t> availability) {
  CUpti_Profiler_Host_Initialize_Params start{.structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
                                              .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                              .pChipName = chip.c_str(),
                                              .pCounterAvailabilityImage = availability.data()};
  WARPGLASS_CUPTI(cuptiProfilerHostInitialize, &start);
  host_.reset(start.pHostObject, [end = WARPGLASS_SYMBOL(cupti_library(), cuptiProfilerHostDeinitialize)](
                                     CUpti_Profiler_Host_Object* host) {
    CUpti_Profiler_Host_Deinitialize_Params parameters{
        .structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, .pHostObject = host};
    end.call(&parameters);
  });

  // One unknown name would fail the whole configuration.
  for (const WantedCounter& wanted : kWantedCounters) {
    for (const char* name : {wanted.name, wanted.other_name}) {
      CUpti_Profiler_Host_GetMetricProperties_Params metric{
          .structSize = CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE,
          .pHostObject = host_.get(),
          .pMetricName = name};
      if (name == nullptr ||
          WARPGLASS_TRY_CUPTI(cuptiProfilerHostGetMetricProperties, &metric) != CUPTI_SUCCESS)
        continue;
      counters_.push_back(wanted.name);
      metrics_.push_back(name);
      break;
    }
  }
  CUpti_Profiler_Host_ConfigAddMetrics_Params add{
      .structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
      .pHostObject = host_.get(),
      .ppMetricNames = metrics_.data(),
      .numMetrics = metrics_.size()};
  WARPGLASS_CUPTI(cuptiProfilerHostConfigAddMetrics, &add);
  CUpti_Profiler_Host_GetConfigImageSize_Params size{
      .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, .pHostObject = host_.get()};
  WARPGLASS_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
  config_.resize(size.configImageSize);
  CUpti_Profiler_Host_GetConfigImage_Params image{
      .structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
      .pHostObject = host_.get(),
      .configImageSize = config_.size(),
      .pConfigImage = config_.data()};
  WARPGLASS_CUPTI(cuptiProfilerHostGetConfigImage, &image);
  CUpti_Profiler_Host_GetNumOfPasses_Params count{
      .structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
      .configImageSize = config_.size(),
      .pConfigImage = config_.data()};
  WARPGLASS_CUPTI(cuptiProfilerHostGetNumOfPasses, &count);
  passes_ = count.numOfPasses;
}

report::Counters MetricPlan::evaluate(std::span<const uint8_t> image) const {
  std::vector<const char*> names = metrics_;
  std::vector<double> values(names.size());
  CUpti_Profiler_Host_EvaluateToGpuValues_Params request{
      .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
      .pHostObject = host_.get(),
      .pCounterDataImage = image.data(),
      .counterDataImageSize = image.size(),
      .ppMetricNames = names.data(),
      .numMetrics = names.size(),
      .pMetricValues = values.data()};
  WARPGLASS_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &request);
  report::Counters counters;
  for (size_t index = 0; index < values.size(); ++index) {
    if (std::isfinite(values[index])) counters[counters_[index]] = values[index];
  }
  return counters;
}

}  // namespace warpglass::measure
