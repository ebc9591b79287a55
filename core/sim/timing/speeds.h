#pragma once

#include <limits>

#include "core/device/device.h"
#include "core/sim/events/speeds.h"

namespace warpglass::sim {

inline events::Speeds speeds_of(const device::Device& device) {
  const auto warps = [](const device::PipeFields& pipe) { return pipe.lanes / double{kWarpSize}; };
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  return {.sm_clock_mhz = device.sm_clock_mhz,
          .dram_clock_mhz = device.dram_clock_mhz,
          .launch_ns = static_cast<double>(device.launch_ns),
          .max_warps = device.warps_per_sm,
          .instructions = static_cast<double>(device.schedulers_per_sm),
          .pipe_instructions = {warps(device.fp32), warps(device.integer), warps(device.fp64),
                                warps(device.special_function), kUnlimited, kUnlimited, kUnlimited},
          .tensor_work = static_cast<double>(device.tensor.lanes),
          .l1_bytes = static_cast<double>(device.l1.sectors_per_cycle * kSectorBytes),
          .link_read_bytes = static_cast<double>(device.l1.read_bytes_per_cycle),
          .link_write_bytes = static_cast<double>(device.l1.write_bytes_per_cycle),
          .l2_bytes = static_cast<double>(device.l2.slices) * device.l2.slice_bytes_per_cycle,
          .dram_bytes = 100.0 * device.dram.bytes_per_cycle / device.dram.efficiency_pct,
          .sustained_dram_bytes = static_cast<double>(device.dram.bytes_per_cycle)};
}

}  // namespace warpglass::sim
