#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/report/report.h"

namespace warpglass::report {

/// Shows a kernel's cycles in microseconds. They stay cycles if its report does not give their clock.
class TimeScale {
 public:
  explicit TimeScale(const Kernel& kernel);

  double cycles_per_unit() const { return mhz_ > 0 ? mhz_ : 1; }
  std::string unit() const;  ///< "µs" or "model cycles"

  std::string length(uint64_t cycles) const;            ///< "1.250 µs" or "50 model cycles"
  std::string moment(uint64_t cycle) const;             ///< "1.250 µs" or "model cycle 50"
  std::string range(uint64_t from, uint64_t to) const;  ///< "0.100 to 1.250 µs" or "model cycles 10 to 60"

 private:
  double microseconds(uint64_t cycles) const { return static_cast<double>(cycles) / mhz_; }

  double mhz_ = 0;
  std::string_view noun_;
};

}  // namespace warpglass::report
