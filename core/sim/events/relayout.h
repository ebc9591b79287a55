#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/sim/events/shape.h"

namespace warpglass::events {

/// A new offset for each byte of an array of equal records or rows.
struct Relayout {
  /// The bytes from `start` of every record. Those of record i go to `to + i * step`.
  struct Part {
    uint32_t start = 0;
    uint32_t bytes = 0;
    int64_t to = 0;
    int64_t step = 0;
  };

  /// The new offsets of one part of a request.
  struct Moved {
    LaneOffsets offsets{};
    uint32_t width = 0;
    int64_t step = 0;  ///< The distance to the next record's request, or 0 if lanes differ.
  };

  int64_t start = 0;  ///< The bytes outside `start` to `end` stay where they are.
  int64_t end = 0;
  int64_t period = 1;              ///< The bytes of a record.
  uint32_t widest = kSectorBytes;  ///< The widest access that is still sure to be aligned.
  std::vector<Part> parts;         ///< Ascending, and covering the record.

  /// Rows that are `extra` bytes further apart, from `to` on.
  static Relayout padded(int64_t start, int64_t end, int64_t to, uint32_t row, uint32_t extra) {
    return {start, end, row, 1U << std::countr_zero(extra | kSectorBytes), {{0, row, to, row + extra}}};
  }

  /// One array for each field of `records` records, each placed as cudaMalloc would. The sizes of the fields
  /// add up to the record's.
  static Relayout columns(const std::vector<uint32_t>& fields, int64_t records) {
    constexpr int64_t kAlignment = 512;
    Relayout layout{.period = 0};
    int64_t to = 0;
    for (uint32_t bytes : fields) {
      layout.parts.push_back({static_cast<uint32_t>(layout.period), bytes, to, bytes});
      layout.period += bytes;
      to += (records * bytes + kAlignment - 1) / kAlignment * kAlignment;
    }
    layout.end = records * layout.period;
    return layout;
  }

  /// The end of the last record in the new layout.
  int64_t moved_end() const {
    return parts.back().to + (end - start + period - 1) / period * parts.back().step;
  }

  /// The part that holds a byte between `start` and `end`, and the byte's offset in it.
  std::pair<Part, uint32_t> place_of(int64_t offset) const {
    const auto inside = static_cast<uint32_t>((offset - start) % period);
    const Part& part = std::ranges::upper_bound(parts, inside, {}, &Part::start)[-1];
    return {part, inside - part.start};
  }

  /// Moves as much of a request, from its byte `from` on, as can still be one access.
  Moved move(const Shape& shape, int64_t origin, uint32_t from) const {
    Moved moved{.width = std::min(widest, 1U << std::countr_zero(from | shape.width)), .step = -1};
    for_each_bit(shape.mask, [&](uint32_t lane) {
      const int64_t offset = origin + shape.offsets[lane] + from;
      int64_t step = 0;
      moved.offsets[lane] = offset;
      if (offset >= start && offset < end) {
        const auto [part, inside] = place_of(offset);
        step = part.step;
        moved.offsets[lane] = part.to + (offset - start) / period * step + inside;
        moved.width = std::min(moved.width, std::bit_floor(part.bytes - inside));
      }
      moved.step = moved.step == -1 || moved.step == step ? step : 0;
    });
    return moved;
  }
};

/// Whether this part of a load can be omitted, since nothing uses it. See MemoryInstruction::unread_bytes.
constexpr bool is_unread(uint32_t unread_bytes, uint32_t from, uint32_t width) {
  return (~unread_bytes >> from & ((uint64_t{1} << width) - 1)) == 0;
}

}  // namespace warpglass::events
