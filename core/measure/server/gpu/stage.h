#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "core/measure/server/gpu/driver.h"

namespace warpglass::measure {

/// An order's modules and buffers on the GPU, with their initial contents. Everything here throws a Failure.
class Stage {
 public:
  using Load = std::function<CUmodule(const Order::Module&)>;

  /// The order must outlive it. `contents` has each buffer's `sent_bytes`.
  Stage(const Order& order, const std::vector<std::string>& contents, const Load& load);
  ~Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  CUmodule module_of(const Order::KernelLaunch& launch) const { return modules_.at(launch.module); }
  CUfunction function_of(const Order::KernelLaunch& launch) const;
  const std::vector<uint64_t>& addresses() const { return addresses_; }

  /// Launches the kernel and waits for it.
  void run(const Order::KernelLaunch& launch) const;

 private:
  void location(const Order::Buffer& buffer);
  std::string relocated(std::string bytes, const std::vector<uint64_t>& pointers) const;

  Symbol<decltype(cuModuleUnload)> unload_ = WARPGLASS_SYMBOL(driver_library(), cuModuleUnload);
  std::vector<CUmodule> modules_;
  std::deque<Allocation> allocations_;
  std::vector<uint64_t> addresses_;
};

/// A snapshot of the buffers, kept on the GPU if there is space, and otherwise on the host.
class Snapshot {
 public:
  Snapshot(const Order& order, const Stage& stage);

  void restore() const;

 private:
  struct Copy {
    Copy(CUdeviceptr from, uint64_t count) : original(from), bytes(count), on_gpu(count) {}

    CUdeviceptr original;
    uint64_t bytes;
    Allocation on_gpu;
    std::string on_host;
  };

  std::deque<Copy> copies_;
};

/// Empties L2, which CUPTI has no call for. L1 is emptied by every launch.
class CacheEvictor {
 public:
  explicit CacheEvictor(uint64_t l2_bytes);

  void evict() const;

 private:
  uint64_t bytes_;
  Allocation memory_;
  CUfunction function_ = nullptr;
};

}  // namespace warpglass::measure
