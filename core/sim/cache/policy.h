#pragma once

#include <cstdint>

namespace warpglass::cache {

/// How an instruction asks to be cached.
enum class Policy : uint8_t {
  normal,
  evict_first,  ///< .cs and .lu: the line becomes its set's next victim.
  no_allocate,  ///< L1 serves a hit, and keeps nothing on a miss.
  bypass_l1,    ///< .cg, .cv, volatile accesses and atomics.
};

}  // namespace warpglass::cache
