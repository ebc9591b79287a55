#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "core/report/kinds.h"

namespace warpglass::report {

/// Warp cycles by Nsight Compute's stall reason. With "selected", they add up to all the cycles for which
/// warps were resident.
using Stalls = std::map<std::string, uint64_t, std::less<>>;

namespace stall {

inline constexpr auto kSelected = "selected";
inline constexpr auto kNotSelected = "not_selected";
inline constexpr auto kWait = "wait";
inline constexpr auto kLongScoreboard = "long_scoreboard";
inline constexpr auto kShortScoreboard = "short_scoreboard";
inline constexpr auto kMioThrottle = "mio_throttle";
inline constexpr auto kLgThrottle = "lg_throttle";
inline constexpr auto kMathPipeThrottle = "math_pipe_throttle";
inline constexpr auto kBarrier = "barrier";
inline constexpr auto kSleeping = "sleeping";

}  // namespace stall

/// The nanoseconds that each resource would need if nothing else took time, and all SMs shared the work.
struct Busy {
  double dram = 0;
  double l2 = 0;
  double l1 = 0;  ///< With shared memory.
  double compute = 0;
  double atomics = 0;
};

/// Floating-point operations, of which a multiply-add is two. Half precision outside tensor cores is fp32.
struct Flops {
  double fp32 = 0;
  double fp64 = 0;
  double tensor = 0;
};

/// The device's limits per nanosecond, at the launch's clocks.
struct Peaks {
  double dram_bytes = 0;
  double l2_bytes = 0;
  double l1_bytes = 0;
  Flops flops;
};

/// What a predicted duration consists of.
struct Timing {
  uint32_t sm_clock_mhz = 0;
  uint32_t dram_clock_mhz = 0;
  InstructionSource instructions_from = InstructionSource::ptx;
  double launch_ns = 0;       ///< The part of the duration that every launch takes.
  double active_sms_pct = 0;  ///< Of the rest, the share in which the mean SM holds a block.
  Busy busy_ns;
  Flops flops;
  Peaks peaks;
};

}  // namespace warpglass::report
