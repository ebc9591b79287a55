#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/predict/job.h"
#include "core/predict/plan.h"
#include "core/predict/predict_options.h"
#include "core/predict/whatif/spec.h"
#include "core/report/report.h"
#include "core/sim/machine/changes/changes.h"

namespace warpglass::whatif {

/// A job with what-ifs applied. Reordering and fusion rewrite its kernels; the others change how they run.
struct Variant {
  struct LaunchChanges {
    sim::Changes changes;
    std::vector<report::WhatIf> what_ifs;
    std::vector<std::string> warnings;
  };

  Job job;
  std::vector<LaunchChanges> launches;  ///< One for each of the job's.

  /// Applies the changes to a plan of the job.
  void change(std::vector<PlannedLaunch>& plan) const;
  /// Adds the what-ifs to the report of that launch.
  void describe(size_t launch, report::Kernel& kernel) const;
};

/// Applies PredictOptions::what_ifs. Throws InputError for one that is malformed or would change the kernel's
/// result, or Cancelled.
Variant variant_of(const Job& job, const PredictOptions& options, const std::stop_token& stop = {});

/// What each kind of what-if works with.
struct Request {
  const Spec& spec;
  const PredictOptions& options;
  std::stop_token stop;

  /// The buffer that the spec names.
  uint32_t buffer_in(const launch::Workload& workload) const;
};

void apply_fusion(const Request& request, Variant& variant);
void apply_reordering(const Request& request, Variant& variant);
void apply_columns(const Request& request, Variant& variant);
void apply_padding(const Request& request, Variant& variant);
void apply_block_tiles(const Request& request, Variant& variant);
void apply_block_sharing(const Request& request, Variant& variant);

/// The memories that the program's accesses may reach.
sim::BufferSet reach_of(const sim::Program& program);

}  // namespace warpglass::whatif
