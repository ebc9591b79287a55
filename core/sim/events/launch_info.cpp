#include "core/sim/events/launch_info.h"

#include <algorithm>

namespace warpglass::events {

LaunchInfo::Spot LaunchInfo::spot_of(Word word) const {
  if (!word.is_shared()) {
    const Buffer& buffer = buffers[word.buffer()];
    return {buffer.name, word.offset(), buffer.is_auto ? 0 : buffer.bytes};
  }
  const std::optional<uint32_t> index = shared_array_at(static_cast<int64_t>(word.offset()));
  if (!index) return {"shared memory", word.offset(), shared_bytes};
  const SharedArray& array = shared_arrays[*index];
  return {array.name, word.offset() - array.offset, shared_array_bytes(*index)};
}

std::optional<uint32_t> LaunchInfo::shared_array_at(int64_t offset) const {
  const auto after = std::ranges::upper_bound(shared_arrays, offset, {},
                                              [](const SharedArray& array) { return int64_t{array.offset}; });
  if (after == shared_arrays.begin()) return std::nullopt;
  return after - shared_arrays.begin() - 1;
}

uint64_t LaunchInfo::shared_array_bytes(uint32_t array) const {
  const uint64_t end = array + 1 < shared_arrays.size() ? shared_arrays[array + 1].offset : shared_bytes;
  return end - shared_arrays[array].offset;
}

}  // namespace warpglass::events
