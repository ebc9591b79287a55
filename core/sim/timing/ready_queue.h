#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/sim/timing/ticks.h"

namespace warpglass::sim {

/// An SM's warps that can run, now or from a known time. Of those that can run now, the one that has waited
/// longest goes first, but older blocks have a head start, which is what makes blocks drift apart.
class ReadyQueue {
 public:
  bool empty() const { return due_.empty() && later_.empty(); }
  Tick first_time() const { return due_.empty() ? later_.front() >> kWarpBits : 0; }

  void clear() {
    due_.clear();
    later_.clear();
  }

  void set_priority_delay(uint32_t warp, uint32_t ticks) { priority_delays_[warp] = ticks; }

  void push(Tick time, uint32_t warp) { add(later_, time << kWarpBits | warp); }

  /// Removes a warp that can run at `now`. `on_due` is called for each warp that has just become ready.
  uint32_t pop(Tick now, auto on_due) {
    while (!later_.empty() && later_.front() >> kWarpBits <= now) {
      const uint64_t entry = take(later_);
      on_due(entry % kMaxWarps);
      add(due_, entry + (uint64_t{priority_delays_[entry % kMaxWarps]} << kWarpBits));
    }
    return take(due_) % kMaxWarps;
  }

 private:
  static constexpr unsigned kWarpBits = 6;
  static constexpr uint32_t kMaxWarps = 1 << kWarpBits;

  /// A min-heap of times, each with a warp's number in its low bits.
  using Heap = std::vector<uint64_t>;

  static void add(Heap& heap, uint64_t entry) {
    heap.push_back(entry);
    std::ranges::push_heap(heap, std::greater{});
  }

  /// As std::pop_heap, but picks the smaller child without a branch, which would mispredict half the time.
  static uint64_t take(Heap& heap) {
    uint64_t* const entries = heap.data();
    const uint64_t first = entries[0];
    const size_t count = heap.size() - 1;
    const uint64_t moved = entries[count];
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
      child += static_cast<size_t>(entries[child + 1] < entries[child]);
      if (moved <= entries[child]) break;
      entries[hole] = entries[child];
      hole = child;
    }
    entries[hole] = moved;
    heap.pop_back();
    return first;
  }

  Heap later_;
  Heap due_;
  std::array<uint32_t, kMaxWarps> priority_delays_{};
};

}  // namespace warpglass::sim
