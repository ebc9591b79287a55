#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/report/document/readable.h"

namespace warpglass::analysis {
namespace {

constexpr uint32_t kTileBlocks = 8;  ///< The side of a tile of blocks that the what-if runs together.

std::string capacity_text(const CacheLevel& level) {
  return report::readable_bytes(static_cast<double>(level.geometry.lines() * kLineBytes));
}

/// Which blocks share an SM is chance, so in L1 only a block's own working set counts.
void add_l1_reloads(const Evidence& evidence, Candidates& found) {
  for (const auto& [key, sums] : evidence.l1.cells) {
    const double share = ratio(sums.nearly_kept_sectors, evidence.l1.sectors);
    if (share < kMinCacheShare) continue;
    const std::string memory = evidence.totals.memory_name(key);
    found.push_back(
        {.location = key.owner,
         .memory = memory,
         .wasted_bytes = sums.nearly_kept_sectors * kSectorBytes,
         .message = fmt::format(
             "{:.0f}% of L1's sectors are reloads of '{}' that would hit in a cache of twice its {}.",
             100 * share, memory, capacity_text(evidence.l1)),
         .advice = "Work in smaller tiles, run fewer blocks per SM, or use less shared memory, which is "
                   "taken from L1.",
         .reliefs = {evidence.as_hits(evidence.l1, key, sums.nearly_kept_sectors)}});
  }
}

/// The sectors that loads fetch from DRAM although the launch has had them, at any reuse distance.
uint64_t reread_sectors(const CacheSums& l2) {
  const uint64_t missed = l2.missed_of(events::Operation::load);
  return missed - std::min(missed, l2.touched_by(Toucher::nobody) + l2.touched_by(Toucher::earlier_kernel));
}

void add_dram_rereads(const Evidence& evidence, Candidates& found) {
  const auto& grid = evidence.totals.launch.grid;
  uint64_t missed = 0;
  for (const auto& [key, sums] : evidence.l2.cells) missed += sums.missed_of(events::Operation::load);
  for (const auto& [key, sums] : evidence.l2.cells) {
    uint64_t sectors = reread_sectors(sums);
    if (has_set_conflicts(evidence.l2, sums)) sectors -= std::min(sectors, sums.conflict_sectors);
    const bool is_large = ratio(sectors, evidence.has_time ? missed : evidence.l2.sectors) >=
                          (evidence.has_time ? kMinShare : kMinCacheShare);
    if (key.space != events::Space::global || !is_large) continue;
    const std::string memory = evidence.totals.memory_name(key);
    const bool is_near = 2 * (sums.nearly_kept_sectors + sums.others_nearly_kept_sectors) >= sectors;
    found.push_back(
        {.location = key.owner,
         .memory = memory,
         .wasted_bytes = sectors * kSectorBytes,
         .message = fmt::format(
             "{} of '{}' are read from DRAM again, which is {:.0f}% of what loads fetch there. {} {}.",
             report::readable_bytes(static_cast<double>(sectors * kSectorBytes)), memory,
             100 * ratio(sectors, missed),
             is_near ? "Most would hit in an L2 of twice its" : "They have left L2, which holds",
             capacity_text(evidence.l2)),
         .advice = "Use the data while it is on chip: fuse the passes over it, work in tiles that fit in L2, "
                   "or order the blocks so that those that share data run together.",
         .reliefs = {evidence.as_hits(evidence.l2, key, sectors)}});
    if (evidence.facts != nullptr && grid[0] > kTileBlocks && grid[1] > 1)
      found.back().what_if = fmt::format("blocks:tiles:{0}:{0}", kTileBlocks);
  }
}

}  // namespace

Candidates find_working_set(const Evidence& evidence) {
  Candidates found;
  add_l1_reloads(evidence, found);
  add_dram_rereads(evidence, found);
  return found;
}

}  // namespace warpglass::analysis
