#include "core/measure/server/gpu/line_profiler.h"

#include <cupti_callbacks.h>
#include <cupti_pcsampling.h>
#include <cupti_sass_metrics.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "core/measure/server/gpu/cupti.h"

namespace warpglass::measure {
namespace {

constexpr auto kLocalSectors = "smsp__sass_sectors_mem_local";

/// Each metric of an instruction, and the counter that it is a part of.
constexpr auto kInstructionMetrics = std::to_array<std::pair<const char*, const char*>>({
    {"smsp__sass_sectors_mem_global", report::counter::kGlobalSectors},
    {"smsp__sass_sectors_mem_global_ideal", report::counter::kIdealGlobalSectors},
    {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", report::counter::kWavefronts},
    {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", report::counter::kIdealWavefronts},
    {"smsp__sass_inst_executed_op_global_ld", report::counter::kLoadRequests},
    {"smsp__sass_inst_executed_op_global_st", report::counter::kStoreRequests},
    {"smsp__sass_inst_executed_op_global_atom", report::counter::kAtomicRequests},
    {"smsp__sass_inst_executed_op_global_red", report::counter::kReductionRequests},
    {kLocalSectors, kLocalSectors},
    {"smsp__sass_inst_executed_op_local_ld", report::counter::kLocalLoadRequests},
    {"smsp__sass_inst_executed_op_local_st", report::counter::kLocalStoreRequests},
    {"smsp__sass_inst_executed_op_shared_ld", report::counter::kSharedLoads},
    {"smsp__sass_inst_executed_op_shared_st", report::counter::kSharedStores},
    {"smsp__sass_inst_executed_op_shared_atom", report::counter::kSharedAtomics},
    {"smsp__sass_branch_targets_threads_divergent", report::counter::kDivergentBranches},
});

struct SectorKind {
  const char* counter;
  const char* requests;
  const char* of_any_operation;
};

constexpr auto kSectorKinds = [] {
  using namespace report::counter;
  return std::to_array<SectorKind>({{kLoadSectors, kLoadRequests, kGlobalSectors},
                                    {kStoreSectors, kStoreRequests, kGlobalSectors},
                                    {kAtomicSectors, kAtomicRequests, kGlobalSectors},
                                    {kReductionSectors, kReductionRequests, kGlobalSectors},
                                    {kLocalLoadSectors, kLocalLoadRequests, kLocalSectors},
                                    {kLocalStoreSectors, kLocalStoreRequests, kLocalSectors}});
}();

/// CUPTI does not say whether an instruction's sectors are loads or stores, but its request counts do.
void sort_sectors(report::Counters& instruction) {
  for (const auto& [counter, requests, of_any_operation] : kSectorKinds) {
    if (instruction.contains(requests) && instruction.contains(of_any_operation))
      instruction[counter] = instruction[requests] > 0 ? instruction[of_any_operation] : 0;
  }
  instruction.erase(kLocalSectors);
}

void keep_cubin(void* cubin, CUpti_CallbackDomain, CUpti_CallbackId, const void* data) {
  const auto* module = static_cast<const CUpti_ModuleResourceData*>(
      static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
  static_cast<std::string*>(cubin)->assign(module->pCubin, module->cubinSize);
}

}  // namespace

LineProfiler::LineProfiler(const OpenGpu& gpu, const std::string& chip) : gpu_(gpu) {
  std::vector<CUpti_SassMetrics_Config> configs;
  for (const auto& [name, counter] : kInstructionMetrics) {
    CUpti_SassMetrics_GetProperties_Params request{
        .structSize = CUpti_SassMetrics_GetProperties_Params_STRUCT_SIZE,
        .pChipName = chip.c_str(),
        .pMetricName = name};
    if (WARPGLASS_TRY_CUPTI(cuptiSassMetricsGetProperties, &request) != CUPTI_SUCCESS) continue;
    counters_[request.metric.metricId] = counter;
    configs.push_back({request.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
  }
  if (configs.empty()) fail_machine(fmt::format("CUPTI has no per-instruction counters for {}", chip));
  CUpti_SassMetricsSetConfig_Params config{.structSize = CUpti_SassMetricsSetConfig_Params_STRUCT_SIZE,
                                           .numOfMetricConfig = configs.size(),
                                           .pConfigs = configs.data(),
                                           .deviceIndex = gpu.index};
  WARPGLASS_CUPTI(cuptiSassMetricsSetConfig, &config);
}

CUmodule LineProfiler::load(const Order::Code& code) {
  std::string cubin;
  CUpti_SubscriberHandle subscriber = nullptr;
  WARPGLASS_CUPTI(cuptiSubscribe, &subscriber, keep_cubin, &cubin);
  WARPGLASS_CUPTI(cuptiEnableCallback, 1U, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                  CUPTI_CBID_RESOURCE_MODULE_LOADED);
  CUmodule module = load_module(code);
  WARPGLASS_CUPTI(cuptiUnsubscribe, subscriber);
  cubins_[module] = std::move(cubin);
  return module;
}

uint32_t LineProfiler::line_at(CUmodule module, const char* function, uint64_t offset) const {
  const std::string& cubin = cubins_.at(module);
  CUpti_GetSassToSourceCorrelationParams location{.size = CUpti_GetSassToSourceCorrelationParamsSize,
                                                  .cubin = cubin.data(),
                                                  .functionName = function,
                                                  .cubinSize = cubin.size(),
                                                  .pcOffset = offset};
  if (WARPGLASS_TRY_CUPTI(cuptiGetSassToSourceCorrelation, &location) != CUPTI_SUCCESS) return 0;
  std::free(location.fileName);
  std::free(location.dirName);
  return location.lineNumber;
}

LineCounts LineProfiler::collect(CUmodule module, const std::function<void()>& run) {
  CUpti_SassMetricsEnable_Params enable{
      .structSize = CUpti_SassMetricsEnable_Params_STRUCT_SIZE, .ctx = gpu_.context, .enableLazyPatching = 1};
  WARPGLASS_CUPTI(cuptiSassMetricsEnable, &enable);
  run();
  CUpti_SassMetricsGetDataProperties_Params size{
      .structSize = CUpti_SassMetricsGetDataProperties_Params_STRUCT_SIZE, .ctx = gpu_.context};
  WARPGLASS_CUPTI(cuptiSassMetricsGetDataProperties, &size);
  std::vector<CUpti_SassMetrics_Data> records(size.numOfPatchedInstructionRecords);
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * size.numOfInstances);
  for (size_t index = 0; index < records.size(); ++index)
    records[index].pInstanceValues = &values[index * size.numOfInstances];
  CUpti_SassMetricsFlushData_Params flush{.structSize = CUpti_SassMetricsFlushData_Params_STRUCT_SIZE,
                                          .ctx = gpu_.context,
                                          .numOfPatchedInstructionRecords = records.size(),
                                          .numOfInstances = size.numOfInstances,
                                          .pMetricsData = records.data()};
  if (!values.empty()) WARPGLASS_CUPTI(cuptiSassMetricsFlushData, &flush);

  report::Counters zeros;
  for (const auto& [number, counter] : counters_) zeros[counter] = 0;
  std::map<std::pair<std::string, uint32_t>, report::Counters> instructions;
  for (const CUpti_SassMetrics_Data& record : records) {
    for (const auto& [number, value] : std::span(record.pInstanceValues, size.numOfInstances)) {
      if (value == 0 || !counters_.contains(number)) continue;
      const auto entry = instructions.try_emplace({record.functionName, record.pcOffset}, zeros).first;
      entry->second[counters_.at(number)] += static_cast<double>(value);
    }
  }
  sort_sectors(zeros);
  LineCounts counts{.by_line = {{0, zeros}}};
  for (auto& [location, counters] : instructions) {
    sort_sectors(counters);
    report::Counters& line = counts.by_line[line_at(module, location.first.c_str(), location.second)];
    for (const auto& [name, value] : counters) line[name] += value;
  }
  CUpti_SassMetricsDisable_Params disable{.structSize = CUpti_SassMetricsDisable_Params_STRUCT_SIZE,
                                          .ctx = gpu_.context};
  WARPGLASS_CUPTI(cuptiSassMetricsDisable, &disable);
  if (disable.numOfDroppedRecords != 0) fail_machine("CUPTI dropped some of its per-instruction counts");
  return counts;
}

}  // namespace warpglass::measure
