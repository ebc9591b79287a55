#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/counters.h"
#include "core/report/field.h"

namespace warpglass::report {

/// A program's analysed launches of one kernel.
struct LaunchSummary {
  std::string name;
  uint64_t launches = 0;
  Counters counters;
};

template <std::same_as<LaunchSummary> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(name);
  WARPGLASS_FIELD(launches);
  WARPGLASS_FIELD(counters);
}

/// A whole program that was run.
struct Program {
  int32_t exit_status = 0;
};

template <std::same_as<Program> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(exit_status);
}

}  // namespace warpglass::report
