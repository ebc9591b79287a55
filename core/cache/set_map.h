#pragma once

#include <cstdint>

#include "core/device/device.h"
#include "core/trace/events.h"

namespace warpglass::cache {

/// Which set a line belongs to.
class SetMap {
 public:
  explicit SetMap(const device::CacheGeometry& geometry);

  uint32_t operator()(trace::LineId id) const;

 private:
  uint32_t sets_;
  uint32_t id_mask_;
  bool is_hashed_;
  uint64_t spread_;  ///< Near the golden section of the sets, and prime to their number.
};

}  // namespace warpglass::cache
