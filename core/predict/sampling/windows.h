#pragma once

#include <deque>
#include <memory>

#include "core/analysis/profile.h"
#include "core/predict/sampling/schedule.h"

namespace warpglass::sampling {

/// A stretch of a launch that was modelled in full.
struct Window {
  struct Part {
    analysis::Sums sums;
    double steps = 0;
    double block_cycles = 0;
    double busy_cycles = 0;
    double cycles = 0;
  };

  Part warm_up;
  std::vector<Part> halves;  ///< What was measured after that.
  Rates rates;
  bool has_whole_blocks = false;  ///< Its warm-up replaced every resident block.
  double spread = 0;              ///< As Spread::seen.
  double drift = 0;               ///< What that comes to over a block's whole life.

  /// The steps and the cycles that it stands for.
  double steps = 0;
  double first_cycle = 0;
  double end_cycle = 0;

  /// How many times as fast one half went as the other.
  double change_of_pace() const;
};

/// A launch's course, from windows spread over it.
struct Timeline {
  std::unique_ptr<analysis::DeviceHistory> history;
  std::unique_ptr<analysis::Profile> profile;
  sim::Outcome outcome;        ///< Of all the windows together.
  std::deque<Window> windows;  ///< The first starts with the launch, so its warm-up counts.
  double cycles = 0;
  double cycles_error = 0;  ///< From what may have changed between windows.
  bool fell_short = false;  ///< Some blocks were too slow to bring to their places.

  /// Whether an SM's blocks go in step at first, and later do not. When that ends is a matter of chance.
  bool loses_lockstep() const;
};

/// Alternates between modelling a window and moving the schedule on at the rates that it showed. `work` is
/// the whole launch's, of which it does about `budget`. It changes nothing on the device.
Timeline model_windows(const Subject& subject, const Census& census, double work, double budget,
                       const std::function<void(double share)>& on_progress);

}  // namespace warpglass::sampling
