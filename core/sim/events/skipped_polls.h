#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace warpglass::events {

/// The requests that spinning warps would have made while they slept. Observers have not seen them.
struct SkippedPolls {
  std::vector<uint64_t> requests;  ///< By memory instruction; empty if no warp slept.
  uint64_t turns = 0;              ///< Of their atomics, on the line that had the most.
  uint32_t turns_instruction = 0;

  uint64_t all_requests() const { return std::reduce(requests.begin(), requests.end()); }
};

}  // namespace warpglass::events
