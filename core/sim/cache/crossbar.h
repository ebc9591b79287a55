#pragma once

#include <span>
#include <vector>

#include "core/sim/cache/transfer.h"

namespace warpglass::cache {

/// The transfers that SMs have sent and L2 has not served. SMs may be at different times, so it passes them
/// on in order of time, and then of sending.
class Crossbar {
 public:
  /// They are in order of time, and have to stay where they are until they have been taken.
  void send(std::span<Transfer> transfers);

  /// Of the earliest transfer; kNever if there is none.
  events::Cycle first_time() const { return first_time_; }

  /// Takes the earliest few of the transfers from before a time, and none if there are none. They are valid
  /// until the next call.
  std::span<Transfer* const> take(events::Cycle before);

 private:
  struct Outbox {
    std::span<Transfer> transfers;
    events::Cycle first_time = 0;
    size_t due = 0;
  };

  void count_due(events::Cycle end);

  std::vector<Outbox> outboxes_;
  events::Cycle first_time_ = kNever;
  std::vector<uint32_t> starts_;  ///< In `taken_`, for each cycle.
  std::vector<Transfer*> taken_;
};

}  // namespace warpglass::cache
