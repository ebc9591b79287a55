#pragma once

#include <bit>
#include <cstdint>

#include "core/sim/events/shape.h"

// How the hardware makes several requests of one access. A prediction and a replayed trace share these.
namespace warpglass::events {

inline constexpr uint32_t kLocalWordBytes = 4;

/// Local memory interleaves the lanes' stacks word by word, so a line holds one word of every lane.
inline int64_t interleaved(uint64_t stack_offset, uint32_t lane) {
  return static_cast<int64_t>(stack_offset / kLocalWordBytes * kLineBytes + lane * kLocalWordBytes +
                              stack_offset % kLocalWordBytes);
}

/// An atomic's lanes for each address.
inline uint8_t turns_of(const Shape& shape, Banking banking) {
  return banking == Banking::serial ? (std::popcount(shape.mask) + shape.addresses - 1) / shape.addresses : 1;
}

/// In each turn of a compare-and-swap loop the lanes try for their words, and one for each word wins.
/// Returns those that go round again.
inline LaneMask losers_of_swap(const LaneOffsets& offsets, LaneMask trying) {
  for (LaneMask rivals = trying; rivals != 0;) {
    const int64_t word = offsets[std::countr_zero(rivals)];
    trying &= ~(rivals & -rivals);
    for_each_bit(rivals, [&](uint32_t lane) { rivals ^= LaneMask{offsets[lane] == word} << lane; });
  }
  return trying;
}

/// A swap passes the banks twice, however many lanes try for one word.
inline void count_as_swap(Shape& shape) {
  shape.actual *= 2;
  shape.ideal *= 2;
}

}  // namespace warpglass::events
