#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "core/analysis/estimate.h"
#include "core/analysis/profile.h"
#include "core/sim/cache/l2.h"
#include "core/sim/gpu.h"

namespace warpglass {

/// A launch that has been modelled, whole or in part, and is ready to be reported.
struct Modelled {
  std::unique_ptr<analysis::Profile> profile;
  analysis::Sums sums;
  sim::Outcome outcome;
  double fraction = 1;
  std::optional<report::Sampling> sampling;
  std::optional<uint64_t> whole_cycles;  ///< Set where the outcome's cycles cover only one window.
};

/// Whether no block can change what another does, or what is wanted of memory afterwards.
bool can_skip_blocks(const sim::Program& program);

/// Models parts of a launch whose blocks can be skipped, and estimates the whole. Amounts of work are in the
/// units of sim::Tally.
class Sampler {
 public:
  /// These must outlive the Sampler, and the Sampler must outlive its results.
  struct Subject {
    sim::Gpu& gpu;
    const sim::Program& program;
    const launch::BoundLaunch& launch;
    const events::LaunchInfo& described;
    sim::RunOptions options;
    unsigned threads = 1;
  };

  explicit Sampler(Subject subject);

  /// Estimates the launch's work from a few blocks; nothing if one of them does not complete.
  std::optional<double> guess_work();

  /// Does about `budget` of work. With the device's `history` it leaves that and the device's L2 roughly as
  /// the launch would; without, it leaves no trace.
  Modelled sample(double budget, analysis::DeviceHistory* history,
                  const std::function<void(double)>& on_progress);

 private:
  struct Survey;
  struct Window;

  sim::Outcome run(events::Observer& observer, sim::RunOptions options);
  std::unique_ptr<analysis::Profile> new_profile(analysis::DeviceHistory* history);
  Survey survey(double budget);
  std::vector<Window> plan_windows(const Survey& survey, double budget) const;
  void run_window(Window& window, cache::L2 l2, analysis::DeviceHistory* history);
  Modelled combine(Survey& survey, std::vector<Window>& windows, analysis::DeviceHistory* history);

  Subject subject_;
  std::deque<analysis::DeviceHistory> histories_;
  double block_work_ = 1;
  double work_done_ = 0;
  std::function<void(double work)> on_work_;
};

}  // namespace warpglass
