#include "core/sim/events/shape.h"

#include <algorithm>
#include <span>

#include "core/sim/events/widest.h"

namespace warpglass::events {
namespace {

/// Finds a line among those that a shape has so far.
class LineSet {
 public:
  /// Returns the line's index. A new line gets the index `next`.
  uint32_t index_of(int32_t line, uint32_t next, const Shape& shape) {
    for (uint32_t slot = static_cast<uint32_t>(line) * 0x9E3779B1U >> 24;; slot = (slot + 1) % kSlots) {
      if (indices_[slot] == 0) {
        indices_[slot] = next + 1;
        return next;
      }
      if (shape.lines[indices_[slot] - 1].index == line) return indices_[slot] - 1U;
    }
  }

 private:
  static constexpr uint32_t kSlots = 256;
  std::array<uint8_t, kSlots> indices_{};
};

/// Whether every lane has the address of the lane `distance` away, where both take part.
bool neighbours_agree(const Shape& shape, uint32_t distance) {
  bool agree = true;
  for_each_bit(shape.mask, [&](uint32_t lane) {
    const uint32_t other = lane ^ distance;
    agree &= (shape.mask >> other & 1) == 0 || shape.offsets[other] == shape.offsets[lane];
  });
  return agree;
}

/// The lanes that the banks serve at a time: 128 bytes' worth, or twice that where neighbours pair up.
uint32_t lanes_per_phase(const Shape& shape, Banking banking) {
  if (shape.width <= 4) return kWarpSize;
  const bool paired =
      banking == Banking::broadcast && (neighbours_agree(shape, 1) || neighbours_agree(shape, 2));
  return kLineBytes / shape.width * (paired ? 2 : 1);
}

/// Idle lanes stand in for the first active one, so that the loop has no branch.
void find_extent(Shape& shape) {
  const int64_t first = shape.offsets[std::countr_zero(shape.mask)];
  const LaneMask mask = shape.mask;
  int64_t lowest = first;
  int64_t highest = first;
  int64_t any_bits = 0;
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) {
    const int64_t is_active = -static_cast<int64_t>(uint64_t{mask} >> lane & 1);
    const int64_t offset = (shape.offsets[lane] & is_active) | (first & ~is_active);
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset);
    any_bits |= offset;
  }
  shape.lowest = lowest;
  shape.end = highest + shape.width;
  shape.misaligned = 0;
  if ((any_bits & (shape.width - 1)) == 0) return;
  for_each_bit(mask, [&](uint32_t lane) {
    shape.misaligned |= LaneMask{(shape.offsets[lane] & (shape.width - 1)) != 0} << lane;
  });
}

/// The words of half a line that are touched whole, given the bytes at which accesses start.
uint32_t whole_words(uint64_t starts, uint32_t width) {
  uint64_t bytes = starts * ((uint64_t{1} << width) - 1);
  bytes &= bytes >> 1;
  bytes = bytes & bytes >> 2 & 0x1111111111111111;
  bytes = (bytes | bytes >> 3) & 0x0303030303030303;
  bytes = (bytes | bytes >> 6) & 0x000F000F000F000F;
  return bytes * 0x0001001001001000 >> 48;
}

uint32_t sectors_of_half(uint64_t starts) {
  return (starts << 32 != 0 ? 1U : 0U) | (starts >> 32 != 0 ? 2U : 0U);
}

/// Lists the lines with no sectors, and calls `add` with each lane's offset and the index of its line.
void find_lines(Shape& shape, auto add) {
  LineSet lines;
  uint32_t count = 0;
  for_each_bit(shape.mask, [&](uint32_t lane) {
    const int64_t offset = shape.offsets[lane];
    const auto line = static_cast<int32_t>(offset >> 7);
    const uint32_t index = lines.index_of(line, count, shape);
    if (index == count) shape.lines[count++] = {line};
    add(offset, index);
  });
  shape.line_count = count;
}

/// For aligned accesses of whole words. Returns the number of distinct addresses.
uint32_t find_whole_words(Shape& shape) {
  find_lines(shape, [&shape, words = (1U << shape.width / 4) - 1](int64_t offset, uint32_t index) {
    shape.lines[index].words |= words << (offset >> 2 & 31);
    shape.lines[index].sectors |= 1U << (offset >> 5 & 3);
  });
  uint32_t words = 0;
  for (const Shape::Line& line : std::span(shape.lines).first(shape.line_count))
    words += std::popcount(line.words);
  return 4 * words >> std::countr_zero(shape.width);
}

/// Likewise for any accesses.
uint32_t find_bytes(Shape& shape) {
  std::array<std::array<uint64_t, 2>, kWarpSize> starts{};
  find_lines(shape, [&](int64_t offset, uint32_t index) {
    starts[index][offset >> 6 & 1] |= uint64_t{1} << (offset & 63);
  });
  uint32_t addresses = 0;
  for (uint32_t index = 0; index < shape.line_count; ++index) {
    const auto [low, high] = starts[index];
    shape.lines[index].sectors = sectors_of_half(low) | sectors_of_half(high) << 2;
    shape.lines[index].words = whole_words(low, shape.width) | whole_words(high, shape.width) << 16;
    addresses += std::popcount(low) + std::popcount(high);
  }
  return addresses;
}

void find_strip(Shape& shape) {
  const int64_t window = shape.offsets[std::countr_zero(shape.mask)] & -int64_t{kSectorBytes};
  uint64_t inside = 0;
  for (uint64_t lane = 0; lane < kWarpSize; ++lane)
    inside |= uint64_t{static_cast<uint64_t>(shape.offsets[lane] - window) / kLineBytes == 0} << lane;
  shape.strip = {};
  for_each_bit(inside & shape.mask,
               [&](uint32_t lane) { ++shape.strip[(shape.offsets[lane] - window) / 4]; });
}

void find_sectors(Shape& shape) {
  find_extent(shape);
  find_strip(shape);
  shape.addresses = shape.width >= 4 && shape.misaligned == 0 ? find_whole_words(shape) : find_bytes(shape);
  uint32_t actual = 0;
  for (const Shape::Line& line : std::span(shape.lines).first(shape.line_count))
    actual += std::popcount(line.sectors);
  shape.actual = actual;
  shape.ideal =
      std::min<uint32_t>(actual, (std::popcount(shape.mask) * shape.width + kSectorBytes - 1) / kSectorBytes);
}

/// Whether each lane has a bank to itself.
bool spreads_over_banks(const Shape& shape) {
  uint64_t banks = 0;
  for (uint64_t lane = 0; lane < kWarpSize; ++lane)
    banks |= (uint64_t{shape.mask} >> lane & 1) << static_cast<uint64_t>(shape.offsets[lane]) / 4 % kBanks;
  return std::popcount(banks) == std::popcount(shape.mask);
}

}  // namespace

void measure_extent(Shape& shape) {
  with_widest_instructions([&] { find_extent(shape); });
}

void measure_sectors(Shape& shape) {
  with_widest_instructions([&] { find_sectors(shape); });
}

void measure_wavefronts(Shape& shape, Banking banking) {
  shape.line_count = 0;
  if (with_widest_instructions([&] {
        find_extent(shape);
        return shape.width <= 4 && spreads_over_banks(shape);
      })) {
    shape.actual = shape.ideal = 1;
    shape.addresses = std::popcount(shape.mask);
    return;
  }
  shape.actual = shape.ideal = shape.addresses = 0;
  const uint32_t phase_lanes = lanes_per_phase(shape, banking);
  // An aligned wide access covers a run of banks, and conflicts only with lanes on the same run.
  const int unit_bits = std::countr_zero(std::max<uint32_t>(shape.width, 4));
  const uint32_t runs = kLineBytes >> unit_bits;

  for (uint32_t first = 0; first < kWarpSize; first += phase_lanes) {
    const LaneMask phase = shape.mask & kAllLanes >> (kWarpSize - phase_lanes) << first;
    if (phase == 0) continue;
    std::array<LaneMask, kBanks> served{};
    int deepest = 0;
    for_each_bit(phase, [&](uint32_t lane) {
      const int64_t unit = shape.offsets[lane] >> unit_bits;
      LaneMask& in_bank = served[unit & (runs - 1)];
      bool repeats = false;
      for_each_bit(in_bank, [&](uint32_t other) { repeats |= shape.offsets[other] >> unit_bits == unit; });
      shape.addresses += repeats ? 0 : 1;
      if (!repeats || banking == Banking::serial) in_bank |= 1U << lane;
      deepest = std::max(deepest, std::popcount(in_bank));
    });
    shape.actual += deepest;
    ++shape.ideal;
  }
}

}  // namespace warpglass::events
