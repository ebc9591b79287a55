#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "core/analysis/reuse/device_history.h"
#include "core/base/progress.h"
#include "core/predict/job.h"
#include "core/predict/predict_options.h"
#include "core/report/report.h"
#include "core/sim/gpu.h"

namespace warpglass {

struct Prediction {
  report::Report report;
  /// By name; empty unless every launch completed.
  std::map<std::string, std::vector<std::byte>> kept_buffers;
  std::map<std::string, launch::Buffer> kept_types;  ///< Their types and shapes; a what-if may add buffers.
};

/// Runs the launches in order, and stops after one that does not complete. Throws InputError or Cancelled.
Prediction predict(const Job& job, const PredictOptions& options, Progress& progress,
                   const std::stop_token& stop = {});

/// A launch as `predict` is about to run it.
struct ReadyLaunch {
  sim::Gpu& gpu;
  const compile::Source& source;
  const sim::Program& program;
  const launch::BoundLaunch& launch;
  const analysis::DeviceHistory& history;
  sim::RunOptions options;
};

/// Predicts the launches before this one, with the first seed, and then calls `use`. A launch that was
/// sampled gets the program that was. Throws as `predict` does.
void with_launch_ready(const Job& job, const PredictOptions& options, size_t launch, bool is_sampled,
                       const std::stop_token& stop, const std::function<void(const ReadyLaunch&)>& use);

/// The options that predict what a finding advises, given those that it was found with. The new report has
/// the same kernels in the same order. Throws InputError if the finding has no what-if.
PredictOptions with_what_if_of(const report::Finding& finding, PredictOptions options);

}  // namespace warpglass
