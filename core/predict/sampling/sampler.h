#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/analysis/profile.h"
#include "core/predict/sampling/census.h"

namespace warpglass::sampling {

/// A launch that has been modelled, whole or in part, and is ready to be reported.
struct Modelled {
  std::unique_ptr<analysis::DeviceHistory> history;  ///< The profile's, unless that is the device's.
  std::unique_ptr<analysis::Profile> profile;
  analysis::Sums sums;
  sim::Outcome outcome;
  double fraction = 1;
  std::optional<report::Sampling> sampling;
};

/// False if the size of the code shows that the launch is not worth a census.
bool may_be_large(const sim::Program& program, const launch::BoundLaunch& launch);

/// Takes a census of a launch whose blocks are independent, and estimates its caches and time if it is large.
/// Amounts of work are in the units of sim::Tally.
class Sampler {
 public:
  struct Listener {
    std::function<void(double share)> on_progress;
    std::function<void(Modelled)> on_estimate;  ///< May be empty.
  };

  /// `share` is as PredictOptions::sample.
  Sampler(const Subject& subject, analysis::DeviceHistory& history, std::optional<double> share,
          Listener listener);

  /// Nothing if the launch is better modelled whole. Otherwise it leaves the device's L2 and the history as
  /// the launch would.
  std::optional<Modelled> run();

  /// After `run`: the steps of the whole launch if it completes, and the share of the progress that is used
  /// up.
  std::optional<double> steps() const { return steps_; }
  double progress() const { return progress_; }

 private:
  struct Sample;
  struct Work {
    double amount = 0;
    double slowness = 1;  ///< The time of one unit, relative to that of a launch that stays in L1.
  };

  void note_census(const sim::CensusTally& tally);
  void report_progress(double share);
  Modelled run_start(std::optional<uint64_t> only_block, double work) const;
  Work work_of(const Census& census) const;
  double budget_for(double work) const;
  Modelled report_failure(Census& census, double work) const;
  Sample sample(const Census& census, double work, double budget, double progress_span);

  const Subject& subject_;
  analysis::DeviceHistory& history_;
  std::optional<double> share_;
  Listener listener_;
  std::optional<double> steps_;
  double progress_ = 0;
  bool has_estimated_ = false;
};

}  // namespace warpglass::sampling
