#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace warpglass::cache {

/// A line that is due to be evicted, unless it has been used since.
class Victim {
 public:
  Victim() = default;
  Victim(uint32_t slot, uint32_t used_at) : packed_(uint64_t{used_at} << 32 | slot) {}

  uint32_t slot() const { return static_cast<uint32_t>(packed_); }
  uint32_t used_at() const { return packed_ >> 32; }
  auto operator<=>(const Victim&) const = default;

 private:
  uint64_t packed_ = 0;
};

/// The next victim is at the back.
using Victims = std::vector<Victim>;

/// Lists the slots from `first` on, given when each was used. Each has its own time, or 0 if it is unused.
void list_oldest_last(uint32_t first, std::span<const uint32_t> times, Victims& victims);

}  // namespace warpglass::cache
