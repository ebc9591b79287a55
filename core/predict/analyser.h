#pragma once

#include <functional>
#include <stop_token>

#include "core/analysis/reuse/device_history.h"
#include "core/analysis/totals.h"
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

/// Runs one launch after another on a Gpu with every analysis, and remembers which touched each line last.
class Analyser {
 public:
  /// The Gpu must have `threads` threads, and outlive it.
  Analyser(sim::Gpu& gpu, unsigned threads, PredictOptions options, std::stop_token stop);

  /// `on_progress` is given the share of the launch that is done. Throws InputError or Cancelled.
  report::Kernel run(const compile::Source& source, SourceLines& lines, const PlannedLaunch& planned,
                     const launch::BoundLaunch& launch, const std::function<void(double)>& on_progress);

 private:
  Modelled run_whole(const Sampler::Subject& subject, std::optional<double> guessed_work,
                     const std::function<void(double)>& on_progress);
  report::Kernel report_on(const compile::Source& source, const PlannedLaunch& planned,
                           const Sampler::Subject& subject, Modelled modelled) const;

  sim::Gpu& gpu_;
  unsigned threads_;
  PredictOptions options_;
  std::stop_token stop_;
  analysis::DeviceHistory history_;
  bool follows_sampling_ = false;
};

}  // namespace warpglass
