#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/device/device.h"
#include "core/sim/cache/transfer.h"

namespace warpglass::cache {

/// DRAM's bandwidth and latency, in cycles of the SM clock.
class Dram {
 public:
  explicit Dram(const device::Device& device)
      : fields_(device.dram),
        queue_cycles_(fields_.queue_ns * (device.sm_clock_mhz / 1000.0)),
        check_reuse_cycles_(fields_.ecc_reuse_ns * (device.sm_clock_mhz / 1000.0)),
        check_bits_(fields_.ecc_bytes != 0 && fields_.ecc_reuse_ns != 0 ? kCheckBitsRemembered : 0) {}

  /// Returns the cycle at which the transfer starts.
  events::Cycle transfer(uint32_t bytes, events::Cycle now) {
    constexpr double kCyclesRemembered = 1024;
    const double start = std::max(free_at_, to_double(now));
    const double busy = static_cast<double>(bytes) / fields_.bytes_per_cycle;
    const double elapsed = start + busy - free_at_;
    load_ = (load_ * kCyclesRemembered + busy) / (kCyclesRemembered + elapsed);
    free_at_ = start + busy;
    return to_cycle(start);
  }

  /// From a read's start to its use in an SM. Reads queue for banks long before the bus is full, as in an
  /// M/M/1 queue, whose length is bounded.
  events::Cycle latency() const {
    constexpr double kMaxLoad = 0.85;
    const double load = std::min(load_, kMaxLoad);
    return fields_.latency + to_cycle(queue_cycles_ * load / (1 - load));
  }

  /// One read of check bits covers several lines, but only those that are asked for while it is in the queue.
  uint32_t check_bytes_for(events::LineId line, uint32_t sectors, events::Cycle now) {
    if (check_bits_.empty()) return std::popcount(sectors) * fields_.ecc_bytes;
    const uint32_t line_bytes = kSectorsPerLine * fields_.ecc_bytes;
    const uint32_t bytes = std::max(line_bytes, fields_.fetch_bytes);
    const uint64_t number = uint64_t{line} * line_bytes / bytes;
    CheckBits& latest = check_bits_[number % kCheckBitsRemembered];
    if (latest.number == number && to_double(now) < latest.usable_until) return 0;
    latest = {number, std::max(free_at_, to_double(now)) + check_reuse_cycles_};
    return bytes;
  }

  events::Cycle free_at() const { return to_cycle(free_at_); }
  void rest() { load_ = 0; }

 private:
  static constexpr size_t kCheckBitsRemembered = 4093;

  struct CheckBits {
    uint64_t number = 0;
    double usable_until = 0;
  };

  device::DramFields fields_;
  double queue_cycles_;
  double check_reuse_cycles_;
  std::vector<CheckBits> check_bits_;  ///< The latest reads, direct-mapped.
  double free_at_ = 0;
  double load_ = 0;  ///< The recent share of time for which it was busy.
};

}  // namespace warpglass::cache
