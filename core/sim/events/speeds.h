#pragma once

#include <array>
#include <cstdint>

#include "core/base/gpu_constants.h"
#include "core/sim/events/pipe.h"

namespace warpglass::events {

/// A device's peak rates, per cycle of its SM clock.
struct Speeds {
  uint32_t sm_clock_mhz = 1;
  uint32_t dram_clock_mhz = 1;
  double launch_ns = 0;

  // Of one SM.
  uint32_t max_warps = 1;
  double instructions = 1;                       ///< For a whole warp each.
  std::array<double, kPipes> pipe_instructions;  ///< Infinite where only issue limits a pipe.
  double tensor_work = 1;
  double l1_bytes = 1;
  double link_read_bytes = 1;  ///< To and from L2.
  double link_write_bytes = 1;

  // Of the whole device.
  double l2_bytes = 1;
  double dram_bytes = 1;
  double sustained_dram_bytes = 1;

  double nanoseconds(double cycles) const { return cycles * 1000 / sm_clock_mhz; }
};

}  // namespace warpglass::events
