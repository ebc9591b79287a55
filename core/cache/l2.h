#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/cache/l1.h"
#include "core/cache/tag_store.h"
#include "core/device/occupancy.h"

namespace warpglass::cache {

/// The L2 with DRAM behind it: sectored and write-back. A write fetches nothing and counts as a hit.
class L2 {
 public:
  L2(const device::CacheGeometry& geometry, uint32_t hit_latency, uint32_t dram_latency,
     uint32_t atomic_cycles = 0);
  explicit L2(const device::Device& device)
      : L2(device::l2_geometry(device), device.l2.latency, device.dram_latency, device.atomic_cycles) {}

  /// Serves the SMs' outboxes in order of time, then of outbox, and writes each answer into its transfer.
  /// Returns the accesses in that order, valid until the next call.
  std::span<const trace::L2Access> serve(std::span<std::vector<Transfer>* const> outboxes);

  /// Keeps the contents for a launch whose clock starts again from zero.
  void end_launch() { launch_start_ = latest_answer_; }

 private:
  void sort_by_time(std::span<std::vector<Transfer>* const> outboxes);
  trace::Cycle access(trace::L2Access& access, Policy policy);

  TagStore tags_;
  uint32_t hit_latency_;
  uint32_t dram_latency_;
  uint32_t atomic_cycles_;
  trace::Cycle launch_start_ = 0;
  trace::Cycle latest_answer_ = 0;

  std::vector<uint32_t> starts_;
  std::vector<Transfer*> order_;
  std::vector<trace::L2Access> served_;
};

}  // namespace warpglass::cache
