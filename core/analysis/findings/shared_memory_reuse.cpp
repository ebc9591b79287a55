#include <fmt/core.h>

#include "core/analysis/findings/rules.h"

namespace warpglass::analysis {
namespace {

constexpr double kSharedInBlock = 0.75;  ///< Of the sectors loaded.

/// A shared load needs no tags, and ptxas can merge it with its neighbours.
constexpr double kSharedLoadCost = 0.5;  ///< Of a global load's time in L1.

/// Sectors beyond the ideal are left to the rules about coalescing, whose fix comes first.
Relief relief_by_tiling(const Evidence& evidence, const CellKey& key, double share) {
  Relief relief{.line = evidence.line_at(key.owner)};
  for (const LineRequests& line : evidence.requests) {
    if (line.location != key.owner || line.key.space != key.space || line.key.buffer != key.buffer ||
        line.operation != events::Operation::load)
      continue;
    const double reused_ns = share * evidence.ideal_l1_ns(line);
    relief.l1_ns = (1 - kSharedLoadCost) * reused_ns;
    relief.waits = evidence.share_of_line(key.owner, reused_ns);
  }
  return relief;
}

}  // namespace

Candidates find_shared_memory_reuse(const Evidence& evidence) {
  Candidates found;
  for (const auto& [key, sums] : evidence.l1.cells) {
    const double share = ratio(sums.block_shared_sectors, sums.sectors_of(events::Operation::load));
    const uint64_t waste = sums.block_shared_sectors * kSectorBytes;
    if (key.space != events::Space::global || share < kSharedInBlock ||
        !evidence.may_matter(waste, kMinCacheShare))
      continue;
    const std::string memory = evidence.totals.memory_name(key);
    found.push_back(
        {key.owner, memory, waste,
         fmt::format("{:.0f}% of the sectors loaded from '{}' had just been touched by another warp of the "
                     "same block.",
                     100 * share, memory),
         "Load each tile once into shared memory, and let the block's warps read it there."});
    found.back().reliefs = {relief_by_tiling(evidence, key, share)};
  }
  return found;
}

}  // namespace warpglass::analysis
