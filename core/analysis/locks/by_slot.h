#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/gpu_constants.h"

namespace warpglass::analysis {

/// A table by SyncEvent::thread_slot. It takes memory only for the warps that use it.
template <typename T>
class BySlot {
 public:
  /// False only if the slot has never been used.
  bool may_have(uint32_t slot) const { return slot / kWarpSize < warps_.size() && warps_[slot / kWarpSize]; }

  T& operator[](uint32_t slot) {
    if (!may_have(slot)) [[unlikely]] {
      if (slot / kWarpSize >= warps_.size()) warps_.resize(slot / kWarpSize + 1);
      warps_[slot / kWarpSize] = std::make_unique<Warp>();
    }
    return (*warps_[slot / kWarpSize])[slot % kWarpSize];
  }

  void for_each(auto visit) {
    for (const std::unique_ptr<Warp>& warp : warps_) {
      if (!warp) continue;
      for (T& entry : *warp) visit(entry);
    }
  }

 private:
  using Warp = std::array<T, kWarpSize>;

  std::vector<std::unique_ptr<Warp>> warps_;
};

}  // namespace warpglass::analysis
