#pragma once

#include <cstdint>

#include "core/device/device.h"
#include "core/sim/events/events.h"

namespace warpglass::sim {

/// Decides how long the next epoch is.
///
/// A short epoch is half of L2's latency, so every answer is known before a warp needs it. But each SM then
/// starts every epoch with a cold host cache. While the SMs have enough work to hide L2's latency, and L2 and
/// DRAM keep up, single answers hardly matter, so epochs grow and L1 assumes the average delay.
class EpochLength {
 public:
  /// An epoch, with sums over the turns that ended in it.
  struct Seen {
    events::Cycle length = 0;
    events::Cycle end = 0;
    double sm_cycles = 0;
    double busy_cycles = 0;
    double delay_cycles = 0;  ///< Each SM's average delay, times its cycles.
    uint64_t work = 0;
    uint64_t blocks_ended = 0;  ///< In the whole launch.
    bool has_ordered = false;   ///< A warp waited for an atomic or volatile access, or made many reductions.
  };

  enum class Pace : uint8_t {
    in_step,
    running_ahead,  ///< An SM's turn may go on past a short epoch.
    untimed,        ///< Nothing but atomics and new blocks waits for an epoch's end, so all are long.
  };

  EpochLength(const device::Device& device, uint64_t resident_blocks, Pace pace);

  events::Cycle shortest() const { return shortest_; }
  events::Cycle next() const { return next_; }

  /// How far past the next epoch an SM may run, in a launch that will last at least `times` as long as it
  /// has.
  events::Cycle run_ahead(events::Cycle now, uint64_t times) const;

  void note(const Seen& seen);
  /// Long epochs sustain themselves, so the burst that follows a leap must not start them.
  void note_leap() {
    if (next_ == shortest_) busy_cycles_ = 0;
  }

 private:
  Pace pace_;
  events::Cycle shortest_;
  events::Cycle next_;
  double resident_blocks_;
  double max_delay_;
  double since_ordered_ = 0;  ///< In cycles.
  // As in Seen, over the recent past.
  double sm_cycles_ = 0;
  double busy_cycles_ = 0;
  double delay_cycles_ = 0;
};

}  // namespace warpglass::sim
