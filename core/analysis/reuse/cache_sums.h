#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/reuse/touch.h"
#include "core/report/report.h"

namespace warpglass::analysis {

/// Bins are one wide up to 8, and from there four to each power of two.
/// That is a float's exponent and two leading digits, which vector code can compute. Distances are below
/// 2^31.
constexpr uint32_t bin_of(uint32_t distance) {
  const auto never_rounded_up = static_cast<int32_t>(distance & ~(distance >> 8));
  const int32_t bin = (std::bit_cast<int32_t>(static_cast<float>(never_rounded_up)) >> 21) - 512;
  return std::max(bin, std::min(static_cast<int32_t>(distance), 4));
}
constexpr uint64_t start_of_bin(uint32_t bin) {
  return bin < 8 ? bin : uint64_t{4 + bin % 4} << (bin / 4 - 1);
}
inline constexpr uint32_t kBins = bin_of(INT32_MAX) + 1;

/// Numbers the counts of a histogram by bin and then by toucher. The last is for cold accesses.
constexpr uint32_t count_for(Toucher toucher, uint32_t distance) {
  const uint32_t count = bin_of(distance) * (kTouchers - 1) + static_cast<uint32_t>(toucher);
  const uint32_t if_cold = -static_cast<uint32_t>(toucher == Toucher::nobody);
  return std::min<uint32_t>(count | if_cold, kBins * (kTouchers - 1));
}

constexpr Toucher toucher_of_count(uint32_t count) {
  return count == count_for(Toucher::nobody, 0) ? Toucher::nobody
                                                : static_cast<Toucher>(count % (kTouchers - 1));
}

/// Why an access missed, in a cache of `capacity` lines.
inline uint64_t report::MissCauses::* cause_of_miss(const events::LineAccess& access, const Touch& touch,
                                                    uint64_t capacity) {
  using report::MissCauses;
  if (touch.line == Toucher::nobody) return &MissCauses::compulsory;
  if (access.lookup == events::Lookup::bypassed ||
      (access.lookup == events::Lookup::absent && touch.follows_transient && touch.distance < capacity))
    return &MissCauses::bypass;
  if (access.lookup == events::Lookup::present) return &MissCauses::sector;
  return touch.distance < capacity ? &MissCauses::conflict : &MissCauses::capacity;
}

/// Hits, reuse distances, misses by cause and sharing, at one level of cache.
struct CacheSums {
  using ByOperation = std::array<uint64_t, 4>;

  ByOperation sectors{};
  ByOperation missed_sectors{};
  std::array<uint64_t, kTouchers> sectors_by_toucher{};
  report::MissCauses misses;
  uint64_t dram_bytes_read = 0;
  uint64_t dram_bytes_written = 0;
  uint64_t check_bytes_read = 0;
  ByOperation missed_nearby{};  ///< These five are as in events::Onward.
  uint64_t crossed = 0;
  uint64_t crossed_missed = 0;
  uint64_t partly_written = 0;
  uint64_t merged = 0;

  uint64_t conflict_sectors = 0;
  /// Loaded again at up to twice the cache's capacity: after the same block, and after another.
  uint64_t nearly_kept_sectors = 0;
  uint64_t others_nearly_kept_sectors = 0;
  /// Loaded, other than by a broadcast, after another warp of the block.
  uint64_t block_shared_sectors = 0;
  std::vector<uint64_t> accesses_by_group;  ///< Of sets.
  std::array<uint64_t, count_for(Toucher::nobody, 0) + 1> distances{};

  uint64_t& count_at(Toucher toucher, uint32_t distance) { return distances[count_for(toucher, distance)]; }
  uint64_t& cold() { return distances.back(); }
  uint64_t cold() const { return distances.back(); }
  /// By who touched the line last.
  auto bin(size_t number) { return std::span(distances).subspan(number * (kTouchers - 1), kTouchers - 1); }
  auto bin(size_t number) const {
    return std::span(distances).subspan(number * (kTouchers - 1), kTouchers - 1);
  }

  void add_sectors(Toucher toucher, uint64_t count) {
    sectors_by_toucher[static_cast<size_t>(toucher)] += count;
  }

  /// Returns whether it is a conflict miss. Few need `first_touched`, which gives the sectors that are cold.
  [[gnu::always_inline]] bool add_miss(const events::LineAccess& access, events::Operation operation,
                                       const Touch& touch, uint64_t capacity, auto first_touched) {
    missed_sectors[static_cast<size_t>(operation)] += std::popcount(access.missed);
    const auto cause = cause_of_miss(access, touch, capacity);
    ++(misses.*cause);
    const auto reused = [&] { return std::popcount<uint8_t>(access.missed & ~first_touched()); };
    if (cause == &report::MissCauses::conflict) {
      conflict_sectors += reused();
    } else if (cause == &report::MissCauses::capacity && operation == events::Operation::load &&
               touch.distance < 2 * capacity && touch.line != Toucher::earlier_kernel) {
      (touch.line == Toucher::other_block ? others_nearly_kept_sectors : nearly_kept_sectors) += reused();
    }
    return cause == &report::MissCauses::conflict;
  }

  CacheSums& operator+=(const CacheSums& more);
  void scale(double factor);

  uint64_t all_sectors() const { return std::reduce(sectors.begin(), sectors.end()); }
  /// As L2's slices count them: twice if they cross to the other partition, and not if they are merged.
  uint64_t sectors_looked_up() const { return all_sectors() + crossed - merged; }
  /// These two count lines.
  uint64_t accesses() const;
  uint64_t all_misses() const {
    return misses.compulsory + misses.capacity + misses.conflict + misses.sector + misses.bypass;
  }

  uint64_t sectors_of(events::Operation operation) const { return sectors[static_cast<size_t>(operation)]; }
  uint64_t missed_of(events::Operation operation) const {
    return missed_sectors[static_cast<size_t>(operation)];
  }
  uint64_t touched_by(Toucher toucher) const { return sectors_by_toucher[static_cast<size_t>(toucher)]; }

  /// Distances from `horizon` on share one bin, which ends at `farthest`.
  struct Reach {
    uint64_t horizon = ~uint64_t{0};
    uint64_t farthest = 0;
  };
  report::Histogram histogram(Reach reach, std::optional<Toucher> only = std::nullopt) const;
};

}  // namespace warpglass::analysis
