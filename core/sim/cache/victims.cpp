#include "core/sim/cache/victims.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

namespace warpglass::cache {

// The times of use are distinct and mostly close together, so a bitmap of them gives each one's rank.
void put_oldest_last(Victims& victims) {
  constexpr uint32_t kMaxWords = 2048;
  constexpr uint32_t kMaxWordsPerVictim = 8;
  uint32_t oldest = UINT32_MAX;
  uint32_t newest = 0;
  for (const Victim victim : victims) {
    oldest = std::min(oldest, victim.used_at());
    newest = std::max(newest, victim.used_at());
  }
  const uint32_t words = (newest - oldest) / 64 + 1;
  const bool has_unused = oldest == 0;
  if (has_unused || words > std::min<size_t>(kMaxWords, kMaxWordsPerVictim * victims.size())) {
    std::ranges::sort(victims, std::greater{});
    return;
  }

  std::array<uint64_t, kMaxWords> used;
  std::fill_n(used.begin(), words, 0);
  for (const Victim victim : victims)
    used[(newest - victim.used_at()) / 64] |= uint64_t{1} << (newest - victim.used_at()) % 64;
  std::array<uint32_t, kMaxWords> newer;
  for (uint32_t word = 0, sum = 0; word < words; sum += std::popcount(used[word++])) newer[word] = sum;
  for (const Victim victim : Victims(victims)) {
    const uint32_t age = newest - victim.used_at();
    victims[newer[age / 64] + std::popcount(used[age / 64] & ((uint64_t{1} << age % 64) - 1))] = victim;
  }
}

}  // namespace warpglass::cache
