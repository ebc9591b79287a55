#include "core/analysis/locks/skipped_polls.h"

#include <algorithm>
#include <vector>

namespace warpglass::analysis {
namespace {

/// Adds accesses that come straight after another to the same line.
void add_repeats(CacheSums& cell, events::Operation operation, const RequestSums& requests, Toucher toucher) {
  cell.sectors[static_cast<size_t>(operation)] += requests.actual;
  cell.add_sectors(toucher, requests.actual);
  cell.count_at(toucher, 0) += requests.passes;
}

void add_to_caches(const events::LaunchInfo& launch, const CellKey& key, const RequestSums& requests,
                   Sums& sums) {
  const events::MemoryInstruction& instruction = launch.memory_instructions[key.owner];
  const CellKey located{instruction.location, key.space, key.buffer};
  CacheSums& l1 = sums.l1.cells.at(located);
  add_repeats(l1, instruction.operation, requests, Toucher::same_warp);
  l1.missed_sectors[static_cast<size_t>(instruction.operation)] += requests.actual;
  l1.misses.bypass += requests.passes;
  add_repeats(sums.l2.cells.at(located), instruction.operation, requests,
              volume(launch.grid) > 1 ? Toucher::other_block : Toucher::same_block);
}

}  // namespace

void add_skipped_polls(const events::LaunchInfo& launch, const events::SkippedPolls& skipped, Sums& sums) {
  if (skipped.requests.empty()) return;
  std::vector<uint64_t> made(skipped.requests.size());
  for (const auto& [key, requests] : sums.requests) made[key.owner] += requests.requests;
  for (auto& [key, requests] : sums.requests) {
    if (skipped.requests[key.owner] == 0 || made[key.owner] == 0) continue;
    RequestSums more = requests;
    more.scale(static_cast<double>(skipped.requests[key.owner]) / static_cast<double>(made[key.owner]));
    requests += more;
    if (key.space == events::Space::global) add_to_caches(launch, key, more, sums);
  }

  // The busiest line of the requests that were made is taken to be the same one.
  std::vector<double>& turns = sums.time.atomic_turns;
  if (skipped.turns == 0) return;
  const double counted = turns.empty() ? 0 : std::ranges::max(turns);
  turns.assign(launch.memory_instructions[skipped.turns_instruction].location + 1, 0);
  turns.back() = counted + static_cast<double>(skipped.turns);
}

}  // namespace warpglass::analysis
