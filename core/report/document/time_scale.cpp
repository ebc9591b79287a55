#include "core/report/document/time_scale.h"

#include <fmt/core.h>

#include "core/report/document/readable.h"

namespace warpglass::report {

TimeScale::TimeScale(const Kernel& kernel) : noun_(kernel.measurement ? "GPU cycle" : "model cycle") {
  constexpr double kMaxMhz = 1e6;
  if (kernel.timing) mhz_ = kernel.timing->sm_clock_mhz;
  if (kernel.measurement && kernel.measurement->trace) mhz_ = kernel.measurement->trace->clock_mhz;
  if (mhz_ < 1 || mhz_ > kMaxMhz) mhz_ = 0;  // a damaged report
}

std::string TimeScale::unit() const { return mhz_ > 0 ? "µs" : fmt::format("{}s", noun_); }

std::string TimeScale::length(uint64_t cycles) const {
  return mhz_ > 0 ? fmt::format("{:.3f} µs", microseconds(cycles)) : counted(cycles, noun_);
}

std::string TimeScale::moment(uint64_t cycle) const {
  return mhz_ > 0 ? length(cycle) : fmt::format("{} {}", noun_, with_commas(cycle));
}

std::string TimeScale::range(uint64_t from, uint64_t to) const {
  if (from == to) return moment(from);
  if (mhz_ > 0) return fmt::format("{:.3f} to {}", microseconds(from), length(to));
  return fmt::format("{} {} to {}", unit(), with_commas(from), with_commas(to));
}

}  // namespace warpglass::report
