#include "core/sim/events/launch_info.h"

namespace warpglass::events {

LaunchInfo::Spot LaunchInfo::spot_of(Word word) const {
  if (!word.is_shared()) {
    const Buffer& buffer = buffers[word.buffer()];
    return {buffer.name, word.offset(), buffer.is_auto ? 0 : buffer.bytes};
  }
  Spot spot{"shared memory", word.offset(), shared_bytes};
  for (size_t index = 0; index < shared_arrays.size() && shared_arrays[index].offset <= word.offset();
       ++index) {
    const SharedArray& array = shared_arrays[index];
    const uint64_t end = index + 1 < shared_arrays.size() ? shared_arrays[index + 1].offset : shared_bytes;
    spot = {array.name, word.offset() - array.offset, end - array.offset};
  }
  return spot;
}

}  // namespace warpglass::events
