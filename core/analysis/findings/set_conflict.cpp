#include <fmt/core.h>

#include "core/analysis/findings/rules.h"

namespace warpglass::analysis {
namespace {

/// Adds one cache line to rows whose length crowds them into few sets.
void propose_row_padding(const Evidence& evidence, Candidate& found) {
  for (const auto& [access, row] : row_accesses(evidence, found)) {
    if (row % (2 * kLineBytes) != 0) continue;
    found.what_if = fmt::format("pad:{}:{}:{}", found.memory, row, kLineBytes);
    return;
  }
}

}  // namespace

bool has_set_conflicts(const CacheLevel& level, const CacheSums& cell) {
  return ratio(cell.conflict_sectors, level.sectors) >= kMinCacheShare;
}

Candidates find_set_conflict(const Evidence& evidence) {
  Candidates found;
  for (const CacheLevel* level : {&evidence.l1, &evidence.l2}) {
    for (const auto& [key, sums] : level->cells) {
      if (!has_set_conflicts(*level, sums)) continue;
      const double share = ratio(sums.conflict_sectors, level->sectors);
      const std::string memory = evidence.totals.memory_name(key);
      found.push_back(
          {key.owner, memory, sums.conflict_sectors * kSectorBytes,
           fmt::format("{:.0f}% of {}'s sectors are conflict misses on '{}': too many lines map to the same "
                       "set, under the model's set mapping.",
                       100 * share, level->name, memory),
           "Pad the rows so that their stride is not a large power of two, or shift the buffers against "
           "each other."});
      found.back().reliefs = {evidence.as_hits(*level, key, sums.conflict_sectors)};
      propose_row_padding(evidence, found.back());
    }
  }
  return found;
}

}  // namespace warpglass::analysis
