#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// A word, or one bit of it.
struct LockId {
  events::Word word;
  std::optional<uint8_t> bit;

  auto operator<=>(const LockId&) const = default;
  friend uint64_t hash_value(const LockId& id) {
    return hash_value(id.word) ^ uint64_t { id.bit.value_or(0) } << 56;
  }
};

/// "locks+4", "mutex+0 in block 3" or "locks+4 bit 7".
std::string name_of(const events::LaunchInfo& launch, const LockId& id);

}  // namespace warpglass::analysis
