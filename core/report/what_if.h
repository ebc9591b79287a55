#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/counters.h"
#include "core/report/field.h"

namespace warpglass::report {

/// A change that a kernel was predicted with.
struct WhatIf {
  std::string spec;
};

template <std::same_as<WhatIf> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(spec);
}

/// What a finding's what-if is predicted to do to one counter.
struct Gain {
  std::string counter;
  double before = 0;
  double after = 0;
};

template <std::same_as<Gain> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(counter);
  WARPGLASS_FIELD(before);
  WARPGLASS_FIELD(after);
}

}  // namespace warpglass::report
