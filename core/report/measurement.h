#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/counters.h"
#include "core/report/field.h"

namespace warpglass::report {

/// How a kernel's figures were taken on a GPU.
struct Measurement {
  uint32_t repeats = 0;
  Counters spread;  ///< The largest repeat less the smallest.
};

template <std::same_as<Measurement> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(repeats);
  WARPGLASS_FIELD(spread);
}

}  // namespace warpglass::report
