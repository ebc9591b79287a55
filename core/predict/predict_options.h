#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/report/compare/conditions.h"
#include "core/report/report.h"
#include "core/sim/run.h"

namespace warpglass {

struct PredictOptions {
  unsigned threads = 0;  ///< 0 for one per core. The report does not depend on it.
  uint64_t seed = 0;
  /// A launch is `undecided` after this many steps, about one per warp instruction, with no warp ending.
  /// With 0 it runs for as long as it makes progress.
  uint64_t step_budget = 0;
  uint64_t patience = sim::kPatience;
  /// Seeds to try, from `seed` on. The report is that of the first to hang or fault, else that of `seed`.
  uint32_t seed_count = 1;
  uint64_t max_lock_spans = 12'000;  ///< In a kernel's report; about 100 bytes of JSON each.
  bool compute_all = false;  ///< Computes every value, not only those that decide the trace; runs printf.
  std::vector<std::string> kept_buffers;  ///< Buffers whose last contents are wanted.
  std::vector<std::string> what_ifs;      ///< As `--what-if` spells them.
  /// The share of the work to model, 1 for all. By default large launches are sampled and others are not.
  std::optional<double> sample;
  /// Given sampled estimates of a long launch's counters while it runs, on the predicting thread.
  std::function<void(const report::Kernel&)> on_estimate;
  /// Of the measurement that the prediction is for. The job must come from `prepare_job_as_measured`.
  std::optional<report::Conditions> measured;
};

}  // namespace warpglass
