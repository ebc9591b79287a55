#pragma once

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

}  // namespace warpglass::analysis
