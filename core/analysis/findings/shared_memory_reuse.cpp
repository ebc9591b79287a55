#include <fmt/core.h>

#include "core/analysis/findings/rules.h"

namespace warpglass::analysis {
namespace {

constexpr double kSharedInBlock = 0.75;  ///< Of the sectors loaded.

}  // namespace

Candidates find_shared_memory_reuse(const Evidence& evidence) {
  Candidates found;
  for (const auto& [key, sums] : evidence.l1.cells) {
    const double share = ratio(sums.block_shared_sectors, sums.sectors_of(events::Operation::load));
    const uint64_t waste = sums.block_shared_sectors * kSectorBytes;
    if (key.space != events::Space::global || share < kSharedInBlock ||
        ratio(waste, evidence.traffic_bytes) < kMinCacheShare)
      continue;
    const std::string memory = evidence.totals.memory_name(key);
    found.push_back(
        {key.owner, memory, waste,
         fmt::format("{:.0f}% of the sectors loaded from '{}' had just been touched by another warp of the "
                     "same block.",
                     100 * share, memory),
         "Load each tile once into shared memory, and let the block's warps read it there."});
  }
  return found;
}

}  // namespace warpglass::analysis
