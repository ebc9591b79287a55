#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/report/report.h"

// The clocks and the cache state that a launch ran with, on which its time depends.
namespace warpglass::report {

/// Nsight Compute's "SM Frequency" and "DRAM Frequency", in hertz.
inline constexpr auto kSmFrequency = "gpc__cycles_elapsed.avg.per_second";
inline constexpr auto kDramFrequency = "dram__cycles_elapsed.avg.per_second";

/// 0 where a report does not say.
struct Clocks {
  uint32_t sm_mhz = 0;
  uint32_t dram_mhz = 0;

  bool operator==(const Clocks&) const = default;
};

/// Those that it was predicted or measured at.
Clocks clocks_of(const Kernel& kernel);

/// A sentence, if a clock that both launches state differs by more than a measured one varies.
std::optional<std::string> clock_difference(const Kernel& left, const Kernel& right);

/// What a prediction has to copy to be comparable with a measurement.
struct Conditions {
  Device device;
  Clocks clocks;  ///< Of the longest launch, where they are measured best.
  bool flushes_caches = true;

  bool operator==(const Conditions& other) const {
    return device.title == other.device.title && clocks == other.clocks &&
           flushes_caches == other.flushes_caches;
  }
};

/// Nothing for a prediction. Profilers flush the caches unless they say otherwise.
std::optional<Conditions> conditions_of(const Report& report);

}  // namespace warpglass::report
