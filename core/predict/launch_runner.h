#pragma once

#include <functional>
#include <map>
#include <stop_token>
#include <tuple>

#include "core/analysis/reuse/device_history.h"
#include "core/analysis/totals.h"
#include "core/predict/hazards/hazard_finder.h"
#include "core/predict/plan.h"
#include "core/predict/predict_options.h"
#include "core/predict/sampling/sampler.h"
#include "core/predict/source_lines.h"
#include "core/report/report.h"
#include "core/sim/gpu.h"

namespace warpglass {

/// Gives each access its address expression.
analysis::DescribeInstruction describe_instructions(const ptx::Module& module,
                                                    const launch::BoundLaunch& launch);

report::Device describe_device(const device::Device& device);

/// The host threads that the options ask for, as far as the device has work for them.
unsigned threads_for(const PredictOptions& options, const device::Device& device);

/// One launch, decoded, with all that it refers to.
struct DecodedLaunch {
  const compile::Source& source;
  const launch::Workload& workload;
  const launch::BoundLaunch& launch;
  const PlannedLaunch& planned;
};

/// Runs one launch after another on a Gpu, for a prediction, a whole program or a what-if. Each call throws
/// InputError or Cancelled.
class LaunchRunner {
 public:
  /// Called with the share of the launch that is done.
  using OnProgress = std::function<void(double)>;
  /// Whether a launch, as reported so far, is worth its maps and heatmaps.
  using WantsDetails = std::function<bool(const report::Kernel&)>;

  /// The Gpu must have `threads` threads. It and the launches' sources must outlive the runner.
  LaunchRunner(sim::Gpu& gpu, unsigned threads, PredictOptions options, std::stop_token stop);

  /// With every analysis. The runner remembers which launch touched each line last.
  report::Kernel analyse(const DecodedLaunch& decoded, SourceLines& lines, const OnProgress& on_progress,
                         const WantsDetails& wants_details = {});

  /// With the caller's observer in place of the analyses.
  sim::Outcome observe(const sim::Program& program, const launch::BoundLaunch& launch,
                       events::Observer& observer);

  /// With no caches, time or events, for as long as `goes_on` says. The report has only a status and the
  /// output.
  report::Kernel execute(const sim::Program& program, const launch::BoundLaunch& launch,
                         const std::function<bool(const sim::Tally&)>& goes_on);

  sim::RunOptions run_options() const;
  const analysis::DeviceHistory& history() const { return history_; }

 private:
  sampling::Modelled run_whole(const sampling::Subject& subject, std::optional<double> steps,
                               const OnProgress& on_progress);
  sim::Outcome run_untimed(const sim::Program& program, const launch::BoundLaunch& launch,
                           const std::function<bool(const sim::Tally&)>& goes_on);
  bool takes_census(const sim::Program& program, const launch::BoundLaunch& launch) const;
  report::Kernel report_on(const compile::Source& source, const sampling::Subject& subject,
                           sampling::Modelled modelled, const analysis::WhatIfFacts* facts);
  const analysis::DescribeInstruction& addresses_of(const ptx::Module& module,
                                                    const launch::BoundLaunch& launch);

  sim::Gpu& gpu_;
  unsigned threads_;
  PredictOptions options_;
  std::stop_token stop_;
  analysis::DeviceHistory history_;
  HazardFinder hazards_{gpu_, options_.seed};
  std::map<std::tuple<const ptx::Function*, Dim3>, analysis::DescribeInstruction> addresses_;
  bool follows_sampling_ = false;
};

}  // namespace warpglass
