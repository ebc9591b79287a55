#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/exec/value.h"
#include "core/trace/events.h"

namespace warpglass::exec {

class Region;

/// All that follows from an access's site, lanes, pattern and place in a line, in one memory.
struct alignas(64) Route {
  const Pattern* pattern = &kOwnLanes;
  uint64_t key = 0;
  /// The access is in bounds while its base, rounded down to a line, is at most `reach` past `first_base`.
  uint64_t first_base = 0;
  uint64_t reach = 0;
  const trace::Shape* shape = nullptr;
  Region* region = nullptr;      ///< Null for shared memory.
  int32_t first_origin = 0;      ///< The origin that goes with `first_base`,
  trace::LineId first_line = 0;  ///< and its line.
  uint32_t kind = 0;
  uint32_t pipe_ticks = 0;
};

/// One thread's latest routes. A loop takes the same few again and again.
class Routes {
 public:
  static uint64_t key_of(uint32_t site, LaneMask lanes, uint64_t base) {
    return (uint64_t{site} << 32 | lanes) << 7 | base % trace::kLineBytes;
  }

  /// It may hold another route, for the caller to replace.
  Route& slot_for(uint64_t key, const Pattern* pattern) {
    return routes_[(key + (reinterpret_cast<uintptr_t>(pattern) << 9)) * kGolden >>
                   (64 - std::countr_zero(trace::kKindSlots))];
  }

  uint32_t new_kind(const Route& slot) {
    const uint32_t uses = slot.kind / trace::kKindSlots % (UINT32_MAX / trace::kKindSlots) + 1;
    return uses * trace::kKindSlots + static_cast<uint32_t>(&slot - routes_.data());
  }

  void forget() {
    for (Route& route : routes_) route.pattern = &kOwnLanes;
  }

 private:
  std::array<Route, trace::kKindSlots> routes_;
};

}  // namespace warpglass::exec
