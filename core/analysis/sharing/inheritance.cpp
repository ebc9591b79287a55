#include "core/analysis/sharing/inheritance.h"

#include <algorithm>
#include <utility>

#include "core/analysis/cells.h"

namespace warpglass::analysis {
namespace {

constexpr auto kEarlier = static_cast<size_t>(Toucher::earlier_kernel);
constexpr auto kFirst = static_cast<size_t>(Toucher::nobody);

/// Takes from `pool` the share that `part` has of `part` and `rest`.
uint64_t take_share(uint64_t& pool, uint64_t part, uint64_t rest) {
  if (part == 0) return 0;
  const uint64_t taken = scaled(pool, static_cast<double>(part) / static_cast<double>(part + rest));
  pool -= std::min(pool, taken);
  return taken;
}

}  // namespace

void forget_earlier_launches(CacheSums& cell) {
  cell.sectors_by_toucher[kFirst] += std::exchange(cell.sectors_by_toucher[kEarlier], 0);
  for (auto& bin : cell.bins) cell.cold += std::exchange(bin[kEarlier], 0);
  report::MissCauses& misses = cell.misses;
  for (uint64_t* cause : {&misses.capacity, &misses.conflict, &misses.sector, &misses.bypass}) {
    const uint64_t moved = std::min(*cause, cell.fresh.inherited_misses);
    *cause -= moved;
    cell.fresh.inherited_misses -= moved;
    misses.compulsory += moved;
  }
}

void restore_earlier_launches(CacheSums& cell, const CacheSums& seen) {
  cell.sectors_by_toucher[kEarlier] = take_share(
      cell.sectors_by_toucher[kFirst], seen.sectors_by_toucher[kEarlier], seen.sectors_by_toucher[kFirst]);
  uint64_t lines_left = seen.cold;
  for (const auto& bin : seen.bins) lines_left += bin[kEarlier];
  for (uint32_t bin = 0; bin < kBins; ++bin) {
    lines_left -= seen.bins[bin][kEarlier];
    cell.bins[bin][kEarlier] = take_share(cell.cold, seen.bins[bin][kEarlier], lines_left);
  }
  const uint64_t compulsory = std::min(cell.misses.compulsory, cell.cold);
  cell.misses.capacity += std::exchange(cell.misses.compulsory, compulsory) - compulsory;
}

}  // namespace warpglass::analysis
