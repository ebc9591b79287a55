#include "core/measure/client/kernel_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/device/occupancy.h"
#include "core/measure/trace/ptx_text.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/measured_stalls.h"

namespace warpglass::measure {
namespace {

namespace counter = report::counter;

constexpr size_t kMaxCountedLines = 128;

void keep_address_counts(report::Counters& counters) {
  static const std::set<std::string_view> kept{
      counter::kLoadRequests,      counter::kStoreRequests,     counter::kAtomicRequests,
      counter::kReductionRequests, counter::kLocalLoadRequests, counter::kLocalStoreRequests,
      counter::kLoadSectors,       counter::kStoreSectors,      counter::kAtomicSectors,
      counter::kReductionSectors,  counter::kLocalLoadSectors,  counter::kLocalStoreSectors,
      counter::kSharedLoads,       counter::kSharedStores,      counter::kSharedAtomics,
      counter::kMatrixLoads,       counter::kMatrixStores,      counter::kAsyncCopies,
      counter::kWavefronts,        counter::kIdealWavefronts,   counter::kGlobalSectors,
      counter::kIdealGlobalSectors};
  std::erase_if(counters, [](const auto& entry) { return !kept.contains(entry.first); });
}

void summarise(const std::vector<report::Counters>& repeats, report::Kernel& kernel) {
  std::map<std::string, std::vector<double>> samples;
  for (const report::Counters& repeat : repeats) {
    for (const auto& [name, value] : repeat) samples[name].push_back(value);
  }
  for (auto& [name, values] : samples) {
    std::ranges::sort(values);
    const bool is_rare =
        name == counter::kMatrixLoads || name == counter::kMatrixStores || name == counter::kAsyncCopies;
    if (is_rare && values.back() == 0) continue;  // as in a prediction
    kernel.counters[name] = values[(values.size() - 1) / 2];
    kernel.measurement->spread[name] = values.back() - values.front();
  }
}

/// The stalls' counters become the kernel's `stalls`, as in a prediction.
void move_stalls(report::Kernel& kernel, report::Counters& spread) {
  kernel.stalls = report::measured_stalls(kernel.counters);
  if (!kernel.stalls) return;
  for (const auto& [reason, cycles] : *kernel.stalls) {
    kernel.counters.erase(report::stall_counter(reason));
    spread.erase(report::stall_counter(reason));
  }
}

/// The source location of each instruction, by its line in the module.
std::map<uint32_t, ptx::Location> locations_in(const ptx::Module& module, const ModuleText& part) {
  std::map<uint32_t, ptx::Location> locations;
  for (uint32_t function = part.first_function; function < part.end_function; ++function) {
    for (const ptx::Instruction& instruction : module.functions[function].instructions)
      locations.emplace(instruction.ptx_line - part.lines_before, instruction.location);
  }
  return locations;
}

double requests_in(const report::Counters& counters) {
  return report::global_requests(counters).value_or(0) + report::shared_requests(counters).value_or(0);
}

/// Says what CUPTI's counts by instruction lack. `unplaced` is the cost of those that have no line.
void warn_of_gaps(const report::Counters& totals, double unplaced, report::Kernel& kernel) {
  for (const auto& [name, what] :
       {std::pair{counter::kGlobalSectors, "global sectors"}, {counter::kWavefronts, "shared wavefronts"}}) {
    if (!totals.contains(name))
      kernel.warnings.push_back(fmt::format("CUPTI does not count {} by line on this GPU.", what));
  }
  if (unplaced > 0) {
    kernel.warnings.push_back(
        fmt::format("The lines leave out {} of the traffic, for whose instructions CUPTI gave no line.",
                    report::readable_percent(100 * unplaced / report::cost_bytes(totals))));
  }
}

}  // namespace

report::Kernel measured_kernel(const launch::BoundLaunch& launch, const Measured& measured,
                               const device::Device& model) {
  report::Kernel kernel{
      .name = launch.kernel.name,
      .grid = launch.grid,
      .block = launch.block,
      .measurement = report::Measurement{.repeats = static_cast<uint32_t>(measured.repeats.size()),
                                         .passes = measured.passes},
      .output = measured.output};
  summarise(measured.repeats, kernel);
  move_stalls(kernel, kernel.measurement->spread);
  if (!measured.repeats.empty() && !kernel.stalls)
    kernel.warnings.emplace_back(
        "CUPTI gave no stall reasons on this GPU, and may lack other metrics of time.");
  const auto threads = static_cast<uint32_t>(volume(launch.block));
  const uint64_t shared_bytes = uint64_t{measured.static_shared_bytes} + launch.dynamic_shared_bytes;
  const device::Occupancy modelled =
      device::occupancy_of(model, {threads, measured.registers, shared_bytes, launch.dynamic_shared_bytes});
  kernel.occupancy = {
      measured.registers, "driver", shared_bytes, measured.blocks_per_sm,
      measured.blocks_per_sm * ((threads + 31) / 32),
      // The driver gives no cause, and named barriers are the one limit that its attributes do not show.
      measured.blocks_per_sm < modelled.blocks_per_sm && model.compute_capability >= 90 ? "barriers"
                                                                                        : modelled.limited_by,
      measured.carve_out >= 0 ? static_cast<uint32_t>(measured.carve_out) : modelled.shared_carve_out};
  if (measured.carve_out < 0) kernel.measurement->modelled.emplace_back("occupancy.shared_carve_out");
  return kernel;
}

report::Kernel failed_kernel(const launch::BoundLaunch& launch, const Failure& failure) {
  report::Kernel kernel{.name = launch.kernel.name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .measurement = report::Measurement{}};
  if (failure.kind == Failure::Kind::fault) {
    kernel.status = report::Status::fault;
    kernel.fault = {
        fmt::format("The GPU stopped the kernel: {}. It does not say where; `warpglass predict --full` names "
                    "the line and the thread.",
                    failure.message)};
  } else {
    kernel.status = report::Status::undecided;
    kernel.hang = {
        .cause = report::HangCause::time_limit,
        .message = fmt::format("On the GPU, {}, and was stopped.", failure.message),
        .advice =
            "Raise --time-limit if it is only slow. `warpglass predict` can tell whether it hangs, "
            "and why."};
  }
  return kernel;
}

void add_trace(report::Kernel traced, report::Kernel& kernel) {
  keep_address_counts(traced.counters);
  for (report::Line& line : traced.lines) {
    keep_address_counts(line.counters);
    line.stalls.reset();
    line.busy_ns.reset();
  }
  for (report::Buffer& buffer : traced.buffers) keep_address_counts(buffer.counters);
  report::TraceLog log = *traced.measurement->trace;
  log.counters = traced.counters;
  if (log.logged_fraction == 1) kernel.counters.merge(traced.counters);

  traced.counters = std::move(kernel.counters);
  traced.stalls = std::move(kernel.stalls);
  traced.timing.reset();  // logging slows the kernel, so the trace says nothing of its time
  traced.bottleneck.reset();
  traced.occupancy = std::move(kernel.occupancy);
  traced.output = std::move(kernel.output);
  traced.warnings.insert(traced.warnings.begin(), kernel.warnings.begin(), kernel.warnings.end());
  traced.measurement = std::move(kernel.measurement);
  traced.measurement->trace = std::move(log);
  auto& modelled = traced.measurement->modelled;
  modelled.insert(modelled.end(), {"sets", "misses", "reuse.l2", "reuse_by_sharing.l2", "findings",
                                   "activity.counters", "arrays.l1_misses", "arrays.l2_misses"});
  kernel = std::move(traced);
}

void add_line_counts(const compile::Source& source, uint32_t module, const LineCounts& counts,
                     report::Kernel& kernel) {
  const std::map<uint32_t, ptx::Location> locations =
      locations_in(source.module, modules_of(source).at(module));
  report::Counters totals;
  double unplaced = 0;
  std::map<std::pair<std::string, uint32_t>, report::Counters> by_source_line;
  for (const auto& [line, counters] : counts.by_line) {
    const auto found = line == 0 ? locations.end() : locations.lower_bound(line);
    if (found == locations.end()) unplaced += report::cost_bytes(counters);
    for (const auto& [name, value] : counters) {
      totals[name] += value;
      if (found != locations.end())
        by_source_line[{source.module.files[found->second.file], found->second.line}][name] += value;
    }
  }
  const bool are_all_zero = std::ranges::all_of(totals, [](const auto& total) { return total.second == 0; });
  if (are_all_zero && requests_in(kernel.counters) > 0) {
    kernel.warnings.emplace_back(
        "There are no counts by line: CUPTI counted none of the kernel's instructions.");
    return;
  }
  // These four are defined as sums over instructions.
  for (const char* name : {counter::kGlobalSectors, counter::kIdealGlobalSectors, counter::kWavefronts,
                           counter::kIdealWavefronts}) {
    if (totals.contains(name)) kernel.counters[name] = totals[name];
  }
  if (by_source_line.empty() && unplaced > 0) {
    kernel.warnings.emplace_back("The GPU gave no counts by line, which need PTX compiled with -lineinfo.");
    return;
  }
  warn_of_gaps(totals, unplaced, kernel);
  if (by_source_line.empty()) return;

  const auto& trace = kernel.measurement->trace;
  if (trace && trace->logged_fraction < 1) kernel.call_sites.reset();  // the lines now cover the whole launch
  for (report::Line& line : kernel.lines) {
    if (trace && trace->logged_fraction < 1) line.counters.clear();
    for (const auto& [name, total] : totals) line.counters[name] = 0;
  }
  for (const auto& [location, counters] : by_source_line) {
    auto index = report::find_line(kernel, location.first, location.second);
    if (!index) {
      index = kernel.lines.size();
      report::Line& line = kernel.lines.emplace_back();
      std::tie(line.file, line.line) = location;
      for (const auto& [name, total] : totals) line.counters[name] = 0;
    }
    for (const auto& [name, value] : counters) kernel.lines[*index].counters[name] = value;
  }
  std::ranges::stable_sort(kernel.lines, std::greater{},
                           [](const report::Line& line) { return report::cost_bytes(line.counters); });
  kernel.lines_cut = kernel.lines.size() - std::min(kernel.lines.size(), kMaxCountedLines);
  kernel.lines.resize(kernel.lines.size() - kernel.lines_cut);
  std::ranges::sort(kernel.lines, {},
                    [](const report::Line& line) { return std::tie(line.file, line.line); });
}

}  // namespace warpglass::measure
