#include "core/report/compare/conditions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/text.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::report {
namespace {

/// A profiler divides cycles by a duration, which gives a little less than the true clock.
constexpr double kClockTolerance = 0.03;

uint32_t megahertz_of(std::optional<double> hertz) {
  return hertz && *hertz > 0 && *hertz < 1e12 ? static_cast<uint32_t>(std::lround(*hertz / 1e6)) : 0;
}

std::optional<double> sm_hertz(const Counters& counters) {
  for (const char* name : {kSmFrequency, "sm__cycles_elapsed.avg.per_second"}) {
    if (const auto hertz = value_of(counters, name)) return hertz;
  }
  const auto per_nanosecond = ratio_of(counters, counter::kElapsedCycles, counter::kDuration);
  return per_nanosecond ? std::optional(1e9 * *per_nanosecond) : std::nullopt;
}

}  // namespace

Clocks clocks_of(const Kernel& kernel) {
  if (kernel.timing) return {kernel.timing->sm_clock_mhz, kernel.timing->dram_clock_mhz};
  return {megahertz_of(sm_hertz(kernel.counters)), megahertz_of(value_of(kernel.counters, kDramFrequency))};
}

std::optional<std::string> clock_difference(const Kernel& left, const Kernel& right) {
  const Clocks a = clocks_of(left);
  const Clocks b = clocks_of(right);
  std::vector<std::string> parts;
  const auto compare = [&](const char* unit, uint32_t one, uint32_t other) {
    if (one != 0 && other != 0 && std::min(one, other) < (1 - kClockTolerance) * std::max(one, other))
      parts.push_back(fmt::format("{} at {} and {} MHz", unit, with_commas(one), with_commas(other)));
  };
  compare("the SMs", a.sm_mhz, b.sm_mhz);
  compare("DRAM", a.dram_mhz, b.dram_mhz);
  if (parts.empty()) return std::nullopt;
  return fmt::format("The clocks differ: {}.", joined(parts));
}

std::optional<Conditions> conditions_of(const Report& report) {
  if (report.origin == Origin::predicted) return std::nullopt;
  Conditions conditions{.device = report.device, .flushes_caches = report.flushed_caches.value_or(true)};
  const auto longest = std::ranges::max_element(report.kernels, {}, [](const Kernel& kernel) {
    return std::pair(clocks_of(kernel) != Clocks{},
                     value_of(kernel.counters, counter::kDuration).value_or(0));
  });
  if (longest != report.kernels.end()) conditions.clocks = clocks_of(*longest);
  return conditions;
}

}  // namespace warpglass::report
