#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/sim/events/events.h"
#include "core/sim/value.h"

namespace warpglass::sim {

class Region;

/// All that follows from an access's site, lanes, pattern and place in a line, in one memory.
struct alignas(64) CachedAccess {
  const Pattern* pattern = &kOwnLanes;
  uint64_t key = 0;
  /// The access is in bounds while its base, rounded down to a line, is at most `reach` past `first_base`.
  uint64_t first_base = 0;
  uint64_t reach = 0;
  const events::Shape* shape = nullptr;
  Region* region = nullptr;       ///< Null for shared memory.
  int32_t first_origin = 0;       ///< The origin that goes with `first_base`,
  events::LineId first_line = 0;  ///< and its line.
  uint32_t kind = 0;
  uint32_t pipe_ticks = 0;
};

/// One thread's latest routes. A loop takes the same few again and again.
class AccessCache {
 public:
  static uint64_t key_of(uint32_t instruction, LaneMask lanes, uint64_t base) {
    return (uint64_t{instruction} << 32 | lanes) << 7 | base % events::kLineBytes;
  }

  /// It may hold another route, for the caller to replace.
  CachedAccess& slot_for(uint64_t key, const Pattern* pattern) {
    return cached_[(key + (reinterpret_cast<uintptr_t>(pattern) << 9)) * kGolden >>
                   (64 - std::countr_zero(events::kKindSlots))];
  }

  uint32_t new_kind(const CachedAccess& slot) {
    const uint32_t uses = slot.kind / events::kKindSlots % (UINT32_MAX / events::kKindSlots) + 1;
    return uses * events::kKindSlots + static_cast<uint32_t>(&slot - cached_.data());
  }

  void forget() {
    for (CachedAccess& cached : cached_) cached.pattern = &kOwnLanes;
  }

 private:
  std::array<CachedAccess, events::kKindSlots> cached_;
};

}  // namespace warpglass::sim
