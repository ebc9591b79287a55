#include "core/measure/server/gpu/metric_plan.h"

#include <cupti_profiler_host.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/measure/protocol.h"
#include "core/measure/server/gpu/cupti.h"
#include "core/report/compare/conditions.h"
#include "core/report/measured_stalls.h"

namespace warpglass::measure {
namespace {

using namespace report::counter;

struct WantedCounter {
  const char* name;
  const char* other_name = nullptr;  ///< For chips that lack the first name.
};

constexpr auto kWantedCounters = std::to_array<WantedCounter>({
    {kDuration},
    {kElapsedCycles},
    {report::kSmFrequency},
    {report::kDramFrequency},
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

/// What explains the time. A throughput is made of many counters, of which a GPU may withhold some.
constexpr auto kTimeCounters = std::to_array<WantedCounter>({
    {kInstructions},
    {kAchievedOccupancy},
    {kSmThroughput},
    {kL1Throughput},
    {kL2Throughput},
    {kDramThroughput, "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
});

constexpr auto kStallReasons = std::to_array<const char*>(
    {"barrier", "branch_resolving", "dispatch_stall", "drain", "gmma", "imc_miss", "lg_throttle",
     "long_scoreboard", "math_pipe_throttle", "membar", "mio_throttle", "misc", "no_instruction",
     "not_selected", "selected", "short_scoreboard", "sleeping", "tex_throttle", "wait"});

}  // namespace

MetricPlan::MetricPlan(const std::string& chip, std::span<const uint8_t> availability) {
  start(chip, availability);
  for (const WantedCounter& wanted : kWantedCounters) want(wanted.name, wanted.other_name);
  const size_t essential = counters_.size();
  for (const WantedCounter& wanted : kTimeCounters) want(wanted.name, wanted.other_name);
  for (const char* reason : kStallReasons) want(report::stall_counter(reason));
  try {
    configure();
  } catch (const Failure&) {
    counters_.resize(essential);
    metrics_.resize(essential);
    start(chip, availability);
    configure();
  }
}

void MetricPlan::start(const std::string& chip, std::span<const uint8_t> availability) {
  CUpti_Profiler_Host_Initialize_Params request{
      .structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
      .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
      .pChipName = chip.c_str(),
      .pCounterAvailabilityImage = availability.data()};
  WARPGLASS_CUPTI(cuptiProfilerHostInitialize, &request);
  host_.reset(request.pHostObject, [end = WARPGLASS_SYMBOL(cupti_library(), cuptiProfilerHostDeinitialize)](
                                       CUpti_Profiler_Host_Object* host) {
    CUpti_Profiler_Host_Deinitialize_Params parameters{
        .structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, .pHostObject = host};
    end.call(&parameters);
  });
}

// One unknown name would fail the whole configuration.
void MetricPlan::want(const std::string& name, const char* other_name) {
  for (const char* metric_name : {name.c_str(), other_name}) {
    CUpti_Profiler_Host_GetMetricProperties_Params metric{
        .structSize = CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE,
        .pHostObject = host_.get(),
        .pMetricName = metric_name};
    if (metric_name == nullptr ||
        WARPGLASS_TRY_CUPTI(cuptiProfilerHostGetMetricProperties, &metric) != CUPTI_SUCCESS)
      continue;
    counters_.push_back(name);
    metrics_.emplace_back(metric_name);
    return;
  }
}

std::vector<const char*> MetricPlan::metrics() const {
  std::vector<const char*> names(metrics_.size());
  std::ranges::transform(metrics_, names.begin(), [](const std::string& name) { return name.c_str(); });
  return names;
}

void MetricPlan::configure() {
  std::vector<const char*> names = metrics();
  CUpti_Profiler_Host_ConfigAddMetrics_Params add{
      .structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
      .pHostObject = host_.get(),
      .ppMetricNames = names.data(),
      .numMetrics = names.size()};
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
  std::vector<const char*> names = metrics();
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
