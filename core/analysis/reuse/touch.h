#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// Who touched something last, seen from the warp that touches it now.
enum class Toucher : uint8_t { same_warp, same_block, other_block, earlier_kernel, nobody };
inline constexpr size_t kTouchers = 5;

/// What an SM's or the device's history knows of one line access.
struct Touch {
  uint32_t distance = 0;
  Toucher line = Toucher::nobody;  ///< With nobody, the access is cold and has no distance.
  bool follows_transient = false;  ///< See events::LineAccess::is_transient.
  uint32_t sectors =
      0;  ///< A mask of four bits for each toucher, in one word so that it stays in a register.

  events::SectorMask sectors_of(Toucher toucher) const { return sectors >> shift_of(toucher) & 0xF; }
  void add_sectors(Toucher toucher, uint32_t mask) { sectors |= mask << shift_of(toucher); }

 private:
  static uint32_t shift_of(Toucher toucher) { return kSectorsPerLine * static_cast<uint32_t>(toucher); }
};

// A history keeps 16 bits for each sector of a line, in one word, so that all four are handled at once.
inline constexpr uint64_t kEachSector = 0x0001000100010001;

/// For each mask of sectors: all the bits of their fields, of the other fields, and the lowest bit of theirs.
inline constexpr auto kSectorFields = [] {
  struct {
    std::array<uint64_t, 1 << kSectorsPerLine> all, others, lowest;
  } fields{};
  for (uint32_t mask = 0; mask < fields.all.size(); ++mask) {
    fields.lowest[mask] = mask * 0x0000200040008001 & kEachSector;
    fields.all[mask] = fields.lowest[mask] * 0xFFFF;
    fields.others[mask] = ~fields.all[mask];
  }
  return fields;
}();

inline uint64_t with_fields(uint64_t fields, size_t sectors, uint16_t value) {
  return (fields & kSectorFields.others[sectors]) | value * kSectorFields.lowest[sectors];
}

inline uint32_t nonzero_sectors(uint64_t fields) {
  constexpr uint64_t kLowBits = kEachSector * 0x7FFF;
  const uint64_t top_bits = (((fields & kLowBits) + kLowBits) | fields) & ~kLowBits;
  return top_bits * 0x0000200040008001 >> 60;
}

}  // namespace warpglass::analysis
