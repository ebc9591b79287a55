#pragma once

#include <cstdint>

// The log that a traced kernel writes, in 64-bit words.
namespace warpglass::measure::log {

/// A traced module's variable, of these words.
inline constexpr auto kTableName = "warpglass_trace";
enum TableWord : uint32_t {
  cursor,    ///< The words reserved so far, which may exceed the capacity.
  capacity,  ///< A record is written if it starts below this, so kLongestRecord more must follow.
  address,
  zero,          ///< Lets code wait for a value in a way that the assembler cannot see through.
  shared_arrays  ///< From here on, one more than each array's address; 0 if it was never used.
};

/// One warp at one trace point. The words of each lane in `mask` follow: none at a barrier or an exit, else
/// its address and, if the point has values, the value that it read and its two operands.
struct Header {
  uint32_t point;
  uint32_t mask;
  uint64_t nanoseconds;
  uint64_t block;
  uint32_t sm;
  uint32_t warp;
};

inline constexpr uint32_t kHeaderWords = sizeof(Header) / 8;
inline constexpr uint32_t kWordsWithValues = 4;
inline constexpr uint32_t kLongestRecord = kHeaderWords + 32 * kWordsWithValues;

/// Set in an address that counts from the start of that space.
inline constexpr uint64_t kShared = uint64_t{1} << 62;
inline constexpr uint64_t kLocal = uint64_t{1} << 61;

}  // namespace warpglass::measure::log
