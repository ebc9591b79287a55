#pragma once

#include <cstdint>
#include <vector>

namespace warpglass::cache {

/// A line that is due to be evicted, unless it has been used since.
class Victim {
 public:
  Victim() = default;
  Victim(uint32_t slot, uint32_t used_at) : packed_(uint64_t{used_at} << 32 | slot) {}

  uint32_t slot() const { return static_cast<uint32_t>(packed_); }
  uint32_t used_at() const { return packed_ >> 32; }
  bool is_newer_than(Victim other) const { return packed_ > other.packed_; }

 private:
  uint64_t packed_ = 0;
};

/// The next victim is at the back.
using Victims = std::vector<Victim>;

void put_oldest_last(Victims& victims);

}  // namespace warpglass::cache
