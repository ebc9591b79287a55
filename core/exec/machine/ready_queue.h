#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/exec/machine/warp.h"

namespace warpglass::exec {

/// An SM's warps that can run, now or from a known time. Of those that can run now, the oldest block's go
/// first, which is what makes blocks drift apart.
class ReadyQueue {
 public:
  bool empty() const { return due_ == 0 && later_.empty(); }
  Tick first_time() const { return due_ != 0 ? 0 : later_.front() >> kWarpBits; }

  /// The warps of a block that is younger than all others, a bit for each.
  void add_block(uint64_t warps) {
    std::erase(blocks_, warps);
    blocks_.push_back(warps);
  }

  void push(Tick time, uint32_t warp) {
    later_.push_back(time << kWarpBits | warp);
    std::ranges::push_heap(later_, std::greater{});
  }

  /// Takes a warp that can run at `now`. `on_due` is told of each warp whose time has come.
  uint32_t pop(Tick now, auto on_due) {
    for (; !later_.empty() && later_.front() >> kWarpBits <= now; later_.pop_back()) {
      const uint32_t warp = later_.front() % kMostWarps;
      due_ |= uint64_t{1} << warp;
      on_due(warp);
      std::ranges::pop_heap(later_, std::greater{});
    }
    uint32_t chosen = 0;
    if (++turns_ % kFairTurn == 0) {
      chosen = last_fair_ =
          (last_fair_ + 1 + std::countr_zero(std::rotr(due_, static_cast<int>(last_fair_ + 1)))) % kMostWarps;
    } else {
      chosen = std::countr_zero(
          due_ & *std::ranges::find_if(blocks_, [&](uint64_t warps) { return (warps & due_) != 0; }));
    }
    due_ ^= uint64_t{1} << chosen;
    return chosen;
  }

 private:
  static constexpr unsigned kWarpBits = 6;
  static constexpr uint32_t kMostWarps = 1 << kWarpBits;
  /// One turn in this many goes round all warps, so that none starves behind others that spin.
  static constexpr uint32_t kFairTurn = 16;

  uint64_t due_ = 0;
  uint32_t turns_ = 0;
  uint32_t last_fair_ = 0;
  std::vector<uint64_t> later_;  ///< A heap of times and warps.
  std::vector<uint64_t> blocks_;
};

}  // namespace warpglass::exec
