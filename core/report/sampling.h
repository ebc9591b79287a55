#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/counters.h"
#include "core/report/field.h"

namespace warpglass::report {

/// How a sampled kernel was sampled, and how far its counters may be off.
struct Sampling {
  std::string method;
  Counters errors;  ///< Estimated, either way, in each counter's own unit.
};

template <std::same_as<Sampling> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(method);
  WARPGLASS_FIELD(errors);
}

}  // namespace warpglass::report
