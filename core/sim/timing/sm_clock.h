#pragma once

#include <algorithm>
#include <cstdint>

#include "core/device/device.h"
#include "core/sim/timing/scoreboard.h"
#include "core/sim/timing/stall.h"
#include "core/sim/timing/ticks.h"

namespace warpglass::sim {

/// The seed delays each warp's start, which decides every later tie. Seed 0 gives a few cycles, and other
/// seeds up to a thousand, so that warps also arrive in other orders.
inline Tick start_delay(uint64_t seed, uint64_t warp) {
  const events::Cycle longest = events::Cycle{16} << seed % 7;
  return scramble(scramble(seed + 1) + warp) % to_ticks(longest);
}

/// One SM's time: its issue slots and its memory pipe. One warp runs at a time, in a time slice that lasts
/// until it stalls. The latencies of L1, L2 and DRAM come from the cache models, as arrival times.
class SmClock {
 public:
  explicit SmClock(const device::Device& device)
      : issue_ticks_(std::max<Tick>(1, to_ticks(1) / device.schedulers_per_sm)),
        min_request_cycles_(device.l1.request_cycles),
        sectors_per_cycle_(device.l1.sectors_per_cycle),
        shared_latency_(device.shared_latency) {}

  Tick now() const { return now_; }
  events::Cycle cycle() const { return to_cycles(now_); }
  void advance_to(Tick time) { now_ = std::max(now_, time); }

  /// Starts a time slice once a warp is ready and L1 accepts requests. False if that is not before `end`.
  bool begin_slice(Tick ready_at, Tick end, bool is_timed, const cache::L1& l1) {
    if (l1.is_backed_up()) {
      const cache::Arrival unblocked = l1.unblocked_at();
      if (unblocked >= cache::kInFlight) return false;
      advance_to(to_ticks(unblocked));
    }
    if (std::max(now_, ready_at) >= end) return false;
    advance_to(ready_at);
    slice_end_ = is_timed ? end : std::min(end, now_ + kUntimedSlice);
    return true;
  }

  /// Ends the time slice if the last request filled L1's queue.
  void throttle_if_backed_up(const cache::L1& l1) {
    if (l1.is_backed_up()) slice_end_ = kThrottled;
  }

  /// Takes the issue slots of a timed op, or returns false if the warp stalls. If the op needs any loads,
  /// `awaited` becomes the arrival of the last.
  [[gnu::always_inline]] bool try_issue(const Op& op, Scoreboard& loads, const cache::L1& l1,
                                        cache::Arrival& awaited) {
    if (const unsigned waits = loads.waits_of(op); waits != 0) {
      awaited = loads.last_arrival(waits, l1);
      if (awaited > cycle() || now_ >= slice_end_) return false;
      loads.clear_extra_waits();
    }
    if (now_ >= slice_end_) return false;
    now_ += op.instructions * issue_ticks_;
    return true;
  }

  /// Why `try_issue` returned false.
  Stall stall_reason(const Scoreboard& loads, cache::Arrival awaited) const {
    if (awaited <= cycle()) return slice_end_ == kThrottled ? Stall::memory_throttle : Stall::not_selected;
    return loads.is_from_shared_memory(awaited) ? Stall::short_scoreboard : Stall::long_scoreboard;
  }

  /// How long a request occupies the memory pipe. A shared-memory wavefront takes one cycle.
  Tick pipe_ticks(const events::Shape& shape) const {
    if (shape.line_count == 0) return to_ticks(shape.actual);
    return to_ticks(
        std::max(min_request_cycles_, (shape.actual + sectors_per_cycle_ - 1) / sectors_per_cycle_));
  }

  /// Waits for the memory pipe and occupies it. Returns the cycle at which the request enters.
  [[gnu::always_inline]] events::Cycle take_memory_pipe(Tick ticks) {
    advance_to(memory_pipe_free_at_);
    memory_pipe_free_at_ = now_ + ticks;
    return cycle();
  }

  events::Cycle shared_arrival(const events::Request& request) const {
    return request.time + request.shape->actual - 1 + shared_latency_;
  }

 private:
  /// With no latencies to stall them, warps run in slices of this length, and so stay close together.
  static constexpr Tick kUntimedSlice = to_ticks(64);
  static constexpr Tick kThrottled = 0;

  Tick now_ = 0;
  Tick slice_end_ = 0;  ///< The running warp stops at its first timed op from then on.
  Tick memory_pipe_free_at_ = 0;
  Tick issue_ticks_;
  uint32_t min_request_cycles_;
  uint32_t sectors_per_cycle_;
  uint32_t shared_latency_;
};

}  // namespace warpglass::sim
