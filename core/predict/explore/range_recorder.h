#pragma once

#include "core/analysis/profile.h"
#include "core/predict/explore/recorder.h"

namespace warpglass::explore {

/// Runs the analyses of a prediction on one range of time.
class RangeRecorder final : public Recorder {
 public:
  RangeRecorder(const Question& question, report::Cycles range, const analysis::DeviceHistory& history);

  /// It must see the replay's events.
  events::Observer& observer() { return profile_; }

  bool is_done(events::Cycle now) const override { return has_passed(range_, now); }
  void finish(report::Detail& detail, std::optional<events::Cycle> ends_at) override;

 private:
  const events::LaunchInfo& launch_;
  const report::Kernel& whole_;
  report::Cycles range_;
  analysis::DeviceHistory history_;
  analysis::Profile profile_;
};

}  // namespace warpglass::explore
