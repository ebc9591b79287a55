#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/report/document/readable.h"

namespace warpglass::analysis {
namespace {

constexpr uint32_t kTileBlocks = 8;  ///< The side of a tile of blocks that the what-if runs together.

}  // namespace

Candidates find_working_set(const Evidence& evidence) {
  Candidates found;
  const auto& grid = evidence.totals.launch.grid;
  for (const CacheLevel* level : {&evidence.l1, &evidence.l2}) {
    const bool is_l1 = level == &evidence.l1;
    for (const auto& [key, sums] : level->cells) {
      // Which blocks share an SM is chance, so in L1 only a block's own working set counts.
      const uint64_t nearly_kept = sums.nearly_kept_sectors + (is_l1 ? 0 : sums.others_nearly_kept_sectors);
      const double share = ratio(nearly_kept, level->sectors);
      if (share < kMinCacheShare) continue;
      const std::string memory = evidence.totals.memory_name(key);
      found.push_back(
          {key.owner, memory, nearly_kept * kSectorBytes,
           fmt::format(
               "{:.0f}% of {}'s sectors are reloads of '{}' that would hit in a cache of twice its {}.",
               100 * share, level->name, memory,
               report::readable_bytes(static_cast<double>(level->geometry.lines() * kLineBytes))),
           is_l1
               ? "Work in smaller tiles, run fewer blocks per SM, or use less shared memory, which is taken "
                 "from L1."
               : "Work in tiles that fit in L2, or order the blocks so that those that share data run "
                 "together."});
      if (!is_l1 && evidence.facts != nullptr && grid[0] > kTileBlocks && grid[1] > 1)
        found.back().what_if = fmt::format("blocks:tiles:{0}:{0}", kTileBlocks);
    }
  }
  return found;
}

}  // namespace warpglass::analysis
