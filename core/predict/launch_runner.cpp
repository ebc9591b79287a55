#include "core/predict/launch_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/address/addresses.h"
#include "core/analysis/profile.h"
#include "core/launch/argument_values.h"
#include "core/predict/verdict.h"
#include "core/predict/whatif/facts.h"
#include "core/report/document/readable.h"
#include "core/sim/events/unobserved.h"

namespace warpglass {
namespace {

// In the units of sim::Tally. Two cores do about 40 million a second.
constexpr double kMaxExactWork = 200e6;
constexpr double kSampledWork = 80e6;
constexpr double kFirstEstimateWork = 6e6;

// With fewer, the survey of the grid's edges would run most of them.
constexpr uint64_t kMinBlocks = 64;
constexpr uint64_t kMinBlocksIfAsked = 32;

/// The work to do, of a launch that has `work`.
double budget_for(double work, std::optional<double> asked, const events::LaunchInfo& launch) {
  // A launch's first waves are unlike the rest, so a window goes beyond them wherever that is cheap.
  constexpr double kMinWaves = 5;
  constexpr double kMaxShareWorthSampling = 0.6;
  if (!asked) return work > kMaxExactWork ? kSampledWork : work;
  const double wave =
      work * launch.sm_count * launch.blocks_per_sm / static_cast<double>(volume(launch.grid));
  const double minimum = std::min(kMinWaves * wave, kFirstEstimateWork);
  return minimum > kMaxShareWorthSampling * work ? work : std::max(minimum, work * *asked);
}

/// An estimate for a launch that cannot be sampled, from the part that has run.
report::Kernel scaled_up(const Sampler::Subject& subject, const analysis::Sums& so_far, double share) {
  analysis::Sums sums(subject.described);
  sums.add_scaled(so_far, 1 / share);
  report::Kernel kernel = analysis::outline_of(subject.described, sums, {});
  kernel.name = subject.launch.kernel.name;
  kernel.grid = subject.launch.grid;
  kernel.block = subject.launch.block;
  kernel.sampled_fraction = std::min(share, 0.999);
  kernel.sampling = {
      "The blocks that have run so far, scaled up. First touches are scaled too, so misses may be "
      "overestimated."};
  return kernel;
}

std::vector<std::string> warnings_of(const Sampler::Subject& subject, const PredictOptions& options,
                                     const sim::Outcome& outcome, const report::Kernel& kernel) {
  const launch::BoundLaunch& launch = subject.launch;
  std::vector<std::string> warnings = subject.program.warnings;
  std::vector<std::string> defaults;
  defaults.reserve(outcome.deciding_defaults.size());
  for (uint32_t buffer : outcome.deciding_defaults)
    defaults.push_back(subject.described.buffers[buffer].name);
  // Locks are meant to start at zero.
  for (const report::LockTable& table : kernel.lock_tables) std::erase(defaults, table.buffer);
  if (!defaults.empty()) {
    warnings.insert(warnings.begin(),
                    fmt::format("Branches depend on the contents of '{}', left as zeros by "
                                "default. Give real data or a fill, or these results describe only zeros.",
                                fmt::join(defaults, "', '")));
  }
  if (subject.program.predates_volta && !subject.gpu.device().settings.contains("scheduling")) {
    warnings.emplace_back(
        "The PTX targets an architecture below sm_70, so every GPU runs its warps in lock-step. Compile with "
        "-arch=sm_70 or later for independent thread scheduling.");
  }
  if (launch.spill_bytes != 0) {
    warnings.push_back(
        fmt::format("ptxas spills registers ({} bytes of stores and loads). PTX does not show that local "
                    "traffic, so it is not counted.",
                    launch.spill_bytes));
  }
  if (subject.program.prints && !options.compute_all) {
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

report::Occupancy describe_occupancy(const device::Occupancy& resident, const sim::Program& program,
                                     const launch::BoundLaunch& launch) {
  const auto warps = static_cast<uint32_t>((volume(launch.block) + kWarpSize - 1) / kWarpSize);
  return {launch.registers,         launch.registers_origin,        program.shared_bytes,
          resident.blocks_per_sm,   resident.blocks_per_sm * warps, resident.limited_by,
          resident.shared_carve_out};
}

}  // namespace

analysis::DescribeInstruction describe_instructions(const ptx::Module& module,
                                                    const launch::BoundLaunch& launch) {
  return [accesses = address::describe_accesses(module, launch.kernel, launch.block)](
             const events::MemoryInstruction& instruction, report::Access& to) {
    const auto found = std::ranges::find_if(accesses, [&](const address::Access& access) {
      const bool is_same_side =
          instruction.form != events::Form::async_copy || access.operation == name_of(to.operation);
      return access.function == instruction.function && access.instruction == instruction.index &&
             is_same_side;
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
  return {device.name, device.title, device::capability_text(device.compute_capability), device.sm_count,
          device.settings};
}

unsigned threads_for(const PredictOptions& options, const device::Device& device) {
  return std::clamp(options.threads != 0 ? options.threads : std::thread::hardware_concurrency(), 1U,
                    device.sm_count + 1);
}

LaunchRunner::LaunchRunner(sim::Gpu& gpu, unsigned threads, PredictOptions options, std::stop_token stop)
    : gpu_(gpu), threads_(threads), options_(std::move(options)), stop_(std::move(stop)) {}

Modelled LaunchRunner::run_whole(const Sampler::Subject& subject, std::optional<double> guessed_work,
                                 const OnProgress& on_progress) {
  const events::LaunchInfo& launch = subject.described;
  Modelled whole{std::make_unique<analysis::Profile>(launch, threads_, history_, options_.max_lock_spans),
                 analysis::Sums(launch)};
  const auto blocks = static_cast<double>(volume(launch.grid));
  double next_estimate = kFirstEstimateWork;
  sim::RunOptions options = subject.options;
  options.steer = [&](const sim::Tally& tally) {
    const auto work = static_cast<double>(tally.work);
    const auto ended = static_cast<double>(tally.blocks_ended);
    on_progress(std::max(ended / blocks, guessed_work ? std::min(0.99, work / *guessed_work) : 0));
    if (options_.on_estimate && !guessed_work && work >= next_estimate && ended != 0) {
      next_estimate = 4 * work;
      const double under_way = std::min<double>(launch.sm_count * launch.blocks_per_sm, blocks - ended);
      whole.sums.merge(whole.profile->take_sums());
      options_.on_estimate(scaled_up(subject, whole.sums, (ended + under_way / 2) / blocks));
    }
    return sim::Pace::timed;
  };
  whole.outcome = gpu_.run(subject.program, subject.launch, *whole.profile, options);
  whole.sums.merge(whole.profile->take_sums());
  return whole;
}

sim::RunOptions LaunchRunner::run_options() const {
  return {.seed = options_.seed,
          .step_budget = options_.step_budget,
          .stop = stop_,
          .patience = options_.patience};
}

sim::Outcome LaunchRunner::observe(const sim::Program& program, const launch::BoundLaunch& launch,
                                   events::Observer& observer) {
  return gpu_.run(program, launch, observer, run_options());
}

report::Kernel LaunchRunner::execute(const sim::Program& program, const launch::BoundLaunch& launch,
                                     const std::function<bool(const sim::Tally&)>& goes_on) {
  sim::RunOptions options = run_options();
  options.is_timed = false;
  options.steer = [&](const sim::Tally& tally) {
    return goes_on(tally) ? sim::Pace::untimed : sim::Pace::stop;
  };
  events::Unobserved nobody;
  sim::Outcome outcome = gpu_.run(program, launch, nobody, options);
  report::Kernel kernel{.name = launch.kernel.name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .output = std::move(outcome.output)};
  if (outcome.status != sim::Outcome::Status::completed)
    add_verdict(gpu_.describe(program, launch), outcome, {}, options_, kernel);
  return kernel;
}

report::Kernel LaunchRunner::analyse(const DecodedLaunch& decoded, SourceLines& lines,
                                     const OnProgress& on_progress) {
  const launch::BoundLaunch& launch = decoded.launch;
  const events::LaunchInfo described = gpu_.describe(decoded.program, launch);
  const Sampler::Subject subject{gpu_, decoded.program, launch, described, run_options(), threads_};
  const auto finished = [&](Modelled modelled, const analysis::WhatIfFacts* facts = nullptr) {
    report::Kernel kernel = report_on(decoded.source, subject, std::move(modelled), facts);
    for (report::Line& line : kernel.lines) line.text = lines.text_of(line.file, line.line);
    return kernel;
  };

  Sampler sampler(subject);
  const bool is_asked = options_.sample.value_or(1) < 1;
  const bool may_sample =
      can_skip_blocks(decoded.program) && volume(launch.grid) >= (is_asked ? kMinBlocksIfAsked : kMinBlocks);
  const bool needs_guess = may_sample && (options_.sample != 1.0 || options_.on_estimate);
  const std::optional<double> work = needs_guess ? sampler.guess_work() : std::nullopt;
  const double budget = work ? budget_for(*work, options_.sample, described) : 0;
  for (double early = kFirstEstimateWork; options_.on_estimate && 4 * early < budget; early *= 8)
    options_.on_estimate(finished(sampler.sample(early, nullptr, [](double) {})));

  const bool samples = work && budget < *work;
  const analysis::WhatIfFacts facts =
      whatif::facts_of(decoded.source.module, decoded.workload, decoded.program, gpu_);
  report::Kernel kernel = finished(
      samples ? sampler.sample(budget, &history_, on_progress) : run_whole(subject, work, on_progress),
      &facts);
  if (is_asked && !samples) {
    kernel.warnings.emplace_back(
        "The launch was not sampled, since it is too small or the values that its blocks write are needed.");
  }
  if (std::exchange(follows_sampling_, follows_sampling_ || samples)) {
    kernel.warnings.emplace_back(
        "An earlier launch was sampled, so what this one finds in L2 and what it shares with earlier "
        "launches are approximate. --exact gives both.");
  }
  return kernel;
}

report::Kernel LaunchRunner::report_on(const compile::Source& source, const Sampler::Subject& subject,
                                       Modelled modelled, const analysis::WhatIfFacts* facts) const {
  const sim::Program& program = subject.program;
  const launch::BoundLaunch& launch = subject.launch;
  const events::LaunchInfo& described = subject.described;
  sim::Outcome& outcome = modelled.outcome;
  analysis::Profile& profile = *modelled.profile;
  report::Kernel kernel{.name = launch.kernel.name,
                        .grid = launch.grid,
                        .block = launch.block,
                        .sampled_fraction = modelled.fraction,
                        .sampling = modelled.sampling,
                        .arguments = launch::argument_values(launch),
                        .data_dependent = program.deciding != 0,
                        .occupancy = describe_occupancy(gpu_.occupancy(program, launch), program, launch),
                        .model_cycles = modelled.whole_cycles.value_or(outcome.cycles),
                        .output = std::move(outcome.output)};
  const bool is_stalled = !outcome.standstill.lanes.empty();
  const auto since = is_stalled ? std::optional(outcome.standstill.since) : std::nullopt;
  add_verdict(described, outcome,
              since ? profile.locks().held_locks(*since) : std::vector<analysis::HeldLock>{}, options_,
              kernel);
  profile.finish(modelled.sums, outcome.issued, outcome.cycles, since,
                 describe_instructions(source.module, launch), kernel, facts);
  const auto warnings = warnings_of(subject, options_, outcome, kernel);
  kernel.warnings.insert(kernel.warnings.begin(), warnings.begin(), warnings.end());
  return kernel;
}

}  // namespace warpglass
