#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/sim/events/events.h"
#include "core/sim/value.h"

namespace warpglass::sim {

/// Caches the sectors and banks that an instruction touches in one memory, for one lane mask, address pattern
/// and offset in a line.
struct alignas(64) CachedAccess {
  const Pattern* pattern = nullptr;
  uint64_t key = 0;  ///< No access has 0.
  /// The access is in bounds while its base, rounded down to a line, is at most `reach` past `first_base`.
  uint64_t first_base = 0;
  uint64_t reach = 0;
  const events::Shape* shape = nullptr;
  uint32_t instruction = 0;
  uint32_t buffer = 0;
  int32_t first_origin = 0;       ///< The request's origin at `first_base`.
  events::LineId first_line = 0;  ///< The line of that origin.
  uint32_t class_id = 0;
  uint16_t pipe_ticks = 0;
  uint16_t line_count = 0;
};

/// One host thread's direct-mapped cache of recent accesses. A loop repeats the same few many times.
class AccessCache {
 public:
  static uint64_t key_of(uint32_t instruction, LaneMask lanes, uint64_t base) {
    return (uint64_t{instruction} << 32 | lanes) << 7 | base % kLineBytes;
  }

  /// The slot may hold another access, which the caller then replaces.
  CachedAccess& slot_for(uint64_t key, const Pattern* pattern) {
    return cached_[(key + (reinterpret_cast<uintptr_t>(pattern) << 9)) * kGolden >>
                   (64 - std::countr_zero(kSlots))];
  }

  /// Numbers the slot's successive entries, so that the ids in use differ in their low bits and hash well.
  uint32_t new_class_id(const CachedAccess& slot) {
    const uint32_t uses = slot.class_id / kSlots % (UINT32_MAX / kSlots) + 1;
    return uses * kSlots + static_cast<uint32_t>(&slot - cached_.data());
  }

  void forget() {
    for (CachedAccess& cached : cached_) cached.key = 0;
  }

 private:
  static constexpr uint32_t kSlots = 2048;

  std::array<CachedAccess, kSlots> cached_;
};

}  // namespace warpglass::sim
