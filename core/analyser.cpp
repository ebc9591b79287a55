#include "core/analyser.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/address/addresses.h"
#include "core/analysis/profile.h"
#include "core/report/readable.h"
#include "core/verdict.h"

namespace warpglass {
namespace {

std::vector<std::string> warnings_of(const PlannedLaunch& planned, const launch::BoundLaunch& launch,
                                     const PredictOptions& options, const exec::Outcome& outcome,
                                     const report::Kernel& kernel) {
  std::vector<std::string> warnings = planned.program.warnings;
  std::vector<std::string> defaults = planned.deciding_defaults;
  // Locks are meant to start at zero.
  for (const report::LockTable& table : kernel.lock_tables) std::erase(defaults, table.buffer);
  if (!defaults.empty()) {
    warnings.insert(warnings.begin(),
                    fmt::format("Addresses or branches depend on the contents of '{}', left as zeros by "
                                "default. Give real data or a fill, or these figures describe only zeros.",
                                fmt::join(defaults, "', '")));
  }
  if (launch.spill_bytes != 0) {
    warnings.push_back(
        fmt::format("ptxas spills registers ({} bytes of stores and loads). PTX does not show that local "
                    "traffic, so it is not counted.",
                    launch.spill_bytes));
  }
  if (planned.program.prints && !options.compute_all) {
    warnings.emplace_back(
        "The kernel calls printf, whose output is shown only when every value is computed (--full).");
  }
  if (outcome.skipped_polls != 0) {
    warnings.push_back(
        fmt::format("Spinning warps slept through {}. Those count as failed attempts, but not as traffic.",
                    report::counted(outcome.skipped_polls, "poll")));
  }
  return warnings;
}

report::Occupancy describe_occupancy(const device::Occupancy& resident, const exec::Program& program,
                                     const launch::BoundLaunch& launch) {
  const auto warps = static_cast<uint32_t>((volume(launch.block) + exec::kLanes - 1) / exec::kLanes);
  return {launch.registers,         launch.registers_origin,        program.shared_bytes,
          resident.blocks_per_sm,   resident.blocks_per_sm * warps, resident.limited_by,
          resident.shared_carve_out};
}

}  // namespace

analysis::DescribeSite describe_sites(const ptx::Module& module, const launch::BoundLaunch& launch) {
  return [accesses = address::describe_accesses(module, launch.kernel, launch.block)](const trace::Site& site,
                                                                                      report::Access& to) {
    const auto found = std::ranges::find_if(accesses, [&](const address::Access& access) {
      const bool is_same_side = site.form != trace::Form::async_copy || access.operation == to.operation;
      return access.function == site.function && access.instruction == site.instruction && is_same_side;
    });
    if (found == accesses.end()) return;
    to.expression = found->expression;
    to.pattern = found->pattern;
    to.lane_stride = found->lane_stride;
    to.iteration_stride = found->iteration_stride;
    to.block_stride = found->block_stride;
  };
}

report::Device describe_device(const device::Device& device) {
  const std::string capability =
      fmt::format("{}.{}", device.compute_capability / 10, device.compute_capability % 10);
  return {device.name, device.title, capability, device.sm_count, device.settings};
}

unsigned threads_for(const PredictOptions& options, const device::Device& device) {
  return std::clamp(options.threads != 0 ? options.threads : std::thread::hardware_concurrency(), 1U,
                    device.sm_count + 1);
}

Analyser::Analyser(exec::Gpu& gpu, unsigned threads, PredictOptions options, std::stop_token stop)
    : gpu_(gpu), threads_(threads), options_(std::move(options)), stop_(std::move(stop)) {}

report::Kernel Analyser::run(const compile::Source& source, SourceLines& lines, const PlannedLaunch& planned,
                             const launch::BoundLaunch& launch,
                             const std::function<void(double)>& on_progress) {
  const exec::Program& program = planned.program;
  const trace::Launch described = gpu_.describe(program, launch);
  analysis::Profile profile(described, threads_, history_, options_.most_lock_spans);
  const auto on_blocks = [&](uint64_t blocks) {
    on_progress(static_cast<double>(blocks) / static_cast<double>(volume(launch.grid)));
  };
  exec::Outcome outcome =
      gpu_.run(program, launch, profile, {options_.seed, options_.step_budget, stop_, on_blocks});

  report::Kernel kernel{.name = launch.kernel.name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .sampled_fraction = 1,
                        .data_dependent = program.deciding != 0,
                        .occupancy = describe_occupancy(gpu_.occupancy(program, launch), program, launch),
                        .model_cycles = outcome.cycles,
                        .output = std::move(outcome.output)};
  const bool is_stalled = !outcome.standstill.lanes.empty();
  const auto since = is_stalled ? std::optional(outcome.standstill.since) : std::nullopt;
  add_verdict(described, outcome,
              since ? profile.locks().held_locks(*since) : std::vector<analysis::HeldLock>{}, options_,
              kernel);
  profile.finish(outcome.issued, outcome.cycles, since, describe_sites(source.module, launch), kernel);
  const auto warnings = warnings_of(planned, launch, options_, outcome, kernel);
  kernel.warnings.insert(kernel.warnings.begin(), warnings.begin(), warnings.end());
  for (report::Line& line : kernel.lines) line.text = lines.text_of(line.file, line.line);
  return kernel;
}

}  // namespace warpglass
