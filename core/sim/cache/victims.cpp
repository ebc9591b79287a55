#include "core/sim/cache/victims.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "core/sim/events/widest.h"

namespace warpglass::cache {

// The times of use are distinct and mostly close together, so a bitmap of them gives each one's rank.
void list_oldest_last(uint32_t first, std::span<const uint32_t> times, Victims& victims) {
  constexpr uint32_t kMaxWords = 2048;
  constexpr uint32_t kMaxWordsPerVictim = 8;
  victims.resize(times.size());
  const bool is_ranked = events::with_widest_instructions([first, times, ranked = victims.data()] {
    uint32_t oldest = UINT32_MAX;
    uint32_t newest = 0;
    for (const uint32_t time : times) {
      oldest = std::min(oldest, time);
      newest = std::max(newest, time);
    }
    const uint32_t words = (newest - oldest) / 64 + 1;
    const bool has_unused = oldest == 0;
    if (has_unused || words > std::min<size_t>(kMaxWords, kMaxWordsPerVictim * times.size())) return false;

    std::array<uint64_t, kMaxWords> used;
    std::fill_n(used.begin(), words, 0);
    for (const uint32_t time : times) used[(newest - time) / 64] |= uint64_t{1} << (newest - time) % 64;
    std::array<uint32_t, kMaxWords> newer;
    for (uint32_t word = 0, sum = 0; word < words; sum += std::popcount(used[word++])) newer[word] = sum;
    for (uint32_t slot = first; const uint32_t time : times) {
      const uint32_t age = newest - time;
      ranked[newer[age / 64] + std::popcount(used[age / 64] & ((uint64_t{1} << age % 64) - 1))] = {slot++,
                                                                                                   time};
    }
    return true;
  });
  if (is_ranked) return;
  for (uint32_t i = 0; i < times.size(); ++i) victims[i] = {first + i, times[i]};
  // Unused slots are in order already.
  std::ranges::reverse(victims);
  if (!std::ranges::is_sorted(victims, std::greater{})) std::ranges::sort(victims, std::greater{});
}

}  // namespace warpglass::cache
