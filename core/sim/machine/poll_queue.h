#pragma once

#include <algorithm>
#include <cstdint>

namespace warpglass::sim {

/// The load that sleeping warps would put on one line of L2, as a closed queue. Each warp has a period, which
/// is the length of its loop on an idle GPU, and its poll needs some cycles of service. When together they
/// need more than the line can give, all are slowed by the same factor. Times are in cycles.
class PollQueue {
 public:
  /// The sleepers' own clock, which advances by a warp's period for each of its polls.
  double progress_at(double time) const {
    return progress_ + std::max(0.0, time - std::max(updated_at_, blocked_until_)) / slowdown();
  }

  /// When that clock will have advanced by `more`, counted from `time`.
  double time_after(double time, double more) const {
    return std::max(time, blocked_until_) + more * slowdown();
  }

  double slowdown() const { return std::max(1.0, utilisation_); }
  bool is_saturated() const { return utilisation_ > 1; }
  double mean_service() const { return service_ / static_cast<double>(sleepers_); }

  /// How long a request of a warp that is awake waits behind the sleepers'.
  double delay_at(double time, double service) const {
    const double mean_period = utilisation_ > 0 ? service_ / utilisation_ : service;
    return std::max({0.0, service_ + service - mean_period, blocked_until_ - time});
  }

  void join(double time, double service, double period) {
    advance(time);
    ++sleepers_;
    service_ += service;
    utilisation_ += service / period;
  }

  void leave(double time, double service, double period) {
    advance(time);
    service_ = --sleepers_ == 0 ? 0 : service_ - service;
    utilisation_ = sleepers_ == 0 ? 0 : utilisation_ - service / period;
  }

  /// A share of the sleepers saw a lock free, and all of those tried to take it, which took `service` cycles.
  void stampede(double time, double share, double service) {
    advance(time);
    blocked_until_ = std::max(blocked_until_, time) + share * service;
    stampedes_ += share;
  }
  double stampedes() const { return stampedes_; }

  /// Counts the turns of skipped atomics, and remembers the instruction of the latest.
  void add_turns(uint64_t turns, uint32_t instruction) {
    turns_ += turns;
    if (turns != 0) instruction_ = instruction;
  }
  uint64_t turns() const { return turns_; }
  uint32_t instruction() const { return instruction_; }

 private:
  void advance(double time) {
    progress_ = progress_at(time);
    updated_at_ = std::max(updated_at_, time);
  }

  uint64_t sleepers_ = 0;
  double service_ = 0;
  double utilisation_ = 0;
  double progress_ = 0;
  double updated_at_ = 0;
  double blocked_until_ = 0;
  double stampedes_ = 0;
  uint64_t turns_ = 0;
  uint32_t instruction_ = 0;
};

}  // namespace warpglass::sim
