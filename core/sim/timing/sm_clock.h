#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "core/device/device.h"
#include "core/sim/timing/scoreboard.h"
#include "core/sim/timing/stall.h"
#include "core/sim/timing/tensor_work.h"
#include "core/sim/timing/ticks.h"

namespace warpglass::sim {

/// The seed delays each warp's start, which decides every later tie. Seed 0 gives a few cycles, and other
/// seeds up to a thousand, so that warps also arrive in other orders.
inline Tick start_delay(uint64_t seed, uint64_t warp) {
  const events::Cycle longest = events::Cycle{16} << seed % 7;
  return scramble(scramble(seed + 1) + warp) % to_ticks(longest);
}

/// One SM's time. One warp runs at a time, in a time slice that lasts until it stalls, and there are two
/// clocks. The SM's follows throughput: its issue slots and its pipes. The running warp's follows latency,
/// and says when that warp could go on. The latencies of L1, L2 and DRAM come from the cache models, as
/// arrival times.
class SmClock {
 public:
  SmClock(const device::Device& device, std::span<const BlockTime> blocks, size_t locations)
      : min_request_ticks_(to_ticks(device.l1.request_cycles)),
        pass_ticks_(to_ticks(kSectorsPerLine) / device.l1.sectors_per_cycle),
        queue_ticks_(to_ticks(device.l1.queue_cycles)),
        shared_latency_(device.shared_latency),
        schedulers_(device.schedulers_per_sm),
        blocks_(blocks.data()) {
    spent_.waiting.resize(locations);
  }

  Tick now() const { return now_; }
  events::Cycle cycle() const { return to_cycles(now_); }
  void advance_to(Tick time) { now_ = std::max(now_, time); }
  /// What the running warp's `clock` reads.
  events::Cycle warp_cycle() const { return to_cycles(std::max(now_, warp_time_)); }

  /// Moves on to when L1 accepts requests, or to `end` if that is not known yet.
  void wait_for_l1(Tick end, const cache::L1& l1) {
    if (!l1.is_backed_up()) return;
    const cache::Arrival unblocked = l1.unblocked_at();
    const Tick until = std::max(now_, unblocked < cache::kInFlight ? to_ticks(unblocked) : end);
    spent_.sm_backed_up += until - std::exchange(now_, until);
  }

  /// Starts a time slice once a warp is ready. False if that is not before `end`.
  bool begin_slice(Tick ready_at, Tick end, bool is_timed) {
    if (std::max(now_, ready_at) >= end) return false;
    advance_to(ready_at);
    is_timed_ = is_timed;
    slice_end_ = is_timed ? end : std::min(end, now_ + kUntimedSlice);
    return true;
  }

  /// The schedulers really run side by side, so a warp need not wait for the last few slices before its own.
  void enter_warp(Tick free_at) {
    slice_starts_[scheduler_] = now_;
    scheduler_ = scheduler_ + 1 == schedulers_ ? 0 : scheduler_ + 1;
    counted_until_ = warp_time_ = free_at;
    delay_until(slice_starts_[scheduler_], spent_.queued);
  }

  /// When the running warp could go on. Untimed, only a sleep holds it back.
  Tick leave_warp() {
    if (!is_timed_) return warp_time_ = std::max(now_, std::exchange(asleep_until_, 0));
    delay_until(now_, spent_.queued);
    spent_.running += warp_time_ - std::exchange(counted_until_, warp_time_);
    return warp_time_;
  }

  /// Ends the time slice if the last request filled L1's queue.
  void throttle_if_backed_up(const cache::L1& l1) {
    if (l1.is_backed_up()) slice_end_ = kThrottled;
  }

  /// Takes the time of a timed op, or returns false if the warp stalls. If the op needs any loads, `awaited`
  /// becomes the last to arrive, and the warp must not run again before that.
  [[gnu::always_inline]] bool try_issue(const Op& op, Scoreboard& loads, const cache::L1& l1,
                                        Scoreboard::Awaited& awaited) {
    if (const unsigned waits = loads.waits_of(op); waits != 0) {
      awaited = loads.last_of(waits, l1);
      const bool has_arrived = awaited.last.at <= cycle();
      if (has_arrived && now_ >= slice_end_) return false;
      loads.end_waits(waits);
      if (!has_arrived) return false;
      if (const Tick usable = awaited.last.usable_at(); usable > warp_time_ + op.time.latency)
        delay_until(usable - op.time.latency, waiting(awaited.last.location, awaited.wait));
    }
    if (now_ >= slice_end_) return false;
    now_ += op.time.issue;
    warp_time_ += op.time.latency + Tick{op.time.after_wait};
    if (op.ends_block() && is_timed_) {
      take_pipes(blocks_[op.block]);
      loads.end_block(op);
    }
    return true;
  }

  /// Why `try_issue` returned false.
  Stall stall_reason(const Scoreboard::Awaited& awaited) const {
    if (awaited.last.at <= cycle())
      return slice_end_ == kThrottled ? Stall::memory_throttle : Stall::not_selected;
    return awaited.wait == events::Wait::short_scoreboard ? Stall::short_scoreboard : Stall::long_scoreboard;
  }

  /// Moves on the time of a warp that is not running.
  void wait_until(Tick time, Tick& free_at, uint32_t location, events::Wait wait) {
    if (time > free_at) waiting(location, wait) += time - std::exchange(free_at, time);
  }

  void sleep(Tick ticks, uint32_t location, bool is_timed) {
    if (is_timed) delay_until(leave_warp() + ticks, waiting(location, events::Wait::sleeping));
    asleep_until_ = now_ + ticks;
    slice_end_ = std::min(slice_end_, kYielded);
  }

  /// Queues the running warp's asynchronous work for one tensor core, and returns when that is done.
  Tick take_tensor_core(uint32_t core, Tick ticks) {
    math_time_ += ticks / kTensorCores;
    return tensor_free_at_[core] = std::max({tensor_free_at_[core], now_, warp_time_}) + ticks;
  }

  void wait_for_tensor_cores(Tick until) {
    if (until <= std::max(now_, warp_time_)) return;
    delay_until(until, spent_.in_math_queue);
    slice_end_ = std::min(slice_end_, kYielded);
  }

  /// How long a request occupies the memory pipe, which takes one line or one wavefront at a time.
  Tick pipe_ticks(const events::ShapeMetrics& shape) const {
    return std::max(min_request_ticks_, shape.passes() * pass_ticks_);
  }

  /// Queues for the memory pipe, and holds up the SM if that queue is full. Returns the cycle at which the
  /// request enters.
  [[gnu::always_inline]] events::Cycle take_memory_pipe(Tick ticks) {
    const Tick entry = std::max(now_, memory_pipe_free_at_);
    memory_pipe_free_at_ = entry + ticks;
    now_ = std::max(now_ + queue_ticks_, entry) - queue_ticks_;
    return to_cycles(entry);
  }

  Scoreboard::Load load(const events::Request& request, cache::Arrival at, uint32_t location) const {
    return {at, static_cast<int32_t>(warp_time_ - to_ticks(request.time)), location};
  }

  events::Cycle shared_arrival(const events::Request& request) const {
    return request.time + to_cycles((request.shape->actual - 1) * pass_ticks_) + shared_latency_;
  }

  /// The time that the busiest math pipe has been given since the last call.
  Tick take_math_time() { return std::exchange(math_time_, 0); }
  events::TimeSpent<Tick>& spent() { return spent_; }

 private:
  /// With no latencies to stall them, warps run in slices of this length, and so stay close together.
  static constexpr Tick kUntimedSlice = to_ticks(64);
  /// A warp's requests are made at the SM's time, so it may not get far ahead of that.
  static constexpr Tick kMaxLead = to_ticks(128);
  static constexpr Tick kThrottled = 0;
  static constexpr Tick kYielded = 1;

  Tick& waiting(uint32_t location, events::Wait wait) {
    return spent_.waiting[location][static_cast<size_t>(wait)];
  }

  void delay_until(Tick time, Tick& account) {
    const Tick delay = std::max(time, warp_time_) - warp_time_;
    account += delay;
    counted_until_ += delay;
    warp_time_ += delay;
  }

  /// A basic block's work enters the pipes as its instructions issue.
  void take_pipes(const BlockTime& block) {
    memory_owed_ = std::max(memory_owed_ + block.memory, -static_cast<int64_t>(queue_ticks_));
    if (memory_owed_ > 0) take_memory_pipe(std::exchange(memory_owed_, 0));
    block_began_ = std::max(block_began_, now_ - std::min(now_, block.issue));
    Tick done = 0;
    for_each_bit(block.math_pipes, [&](uint32_t pipe) {
      math_free_at_[pipe] = std::max(math_free_at_[pipe], block_began_) + block.math[pipe];
      done = std::max(done, math_free_at_[pipe]);
    });
    math_time_ += block.longest_math;
    if (done > now_) delay_until(done, spent_.in_math_queue);
    if (warp_time_ > now_ + kMaxLead) slice_end_ = std::min(slice_end_, kYielded);
  }

  Tick now_ = 0;
  Tick warp_time_ = 0;
  Tick slice_end_ = 0;  ///< The running warp stops at its first timed op from then on.
  Tick memory_pipe_free_at_ = 0;
  Tick min_request_ticks_;
  Tick pass_ticks_;
  Tick queue_ticks_;
  uint32_t shared_latency_;
  uint32_t schedulers_;
  uint32_t scheduler_ = 0;
  bool is_timed_ = false;
  Tick counted_until_ = 0;  ///< The running warp's time, less what is in no account yet.
  Tick asleep_until_ = 0;
  Tick math_time_ = 0;
  Tick block_began_ = 0;  ///< The latest at which any has.
  int64_t memory_owed_ = 0;
  const BlockTime* blocks_;
  std::array<Tick, kMathPipes> math_free_at_{};
  events::TimeSpent<Tick> spent_;
  std::array<Tick, device::kMaxSchedulers> slice_starts_{};
  std::array<Tick, kTensorCores> tensor_free_at_{};
};

}  // namespace warpglass::sim
