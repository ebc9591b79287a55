#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "core/analysis/reuse/touch.h"
#include "core/report/report.h"

namespace warpglass::analysis {

/// Bins are one wide up to 8, and from there four to each power of two.
constexpr uint32_t bin_of(uint32_t distance) {
  const uint32_t dropped_bits = std::bit_width(distance | 4) - 3;
  return 4 * dropped_bits + (distance >> dropped_bits);
}
constexpr uint64_t start_of_bin(uint32_t bin) {
  return bin < 8 ? bin : uint64_t{4 + bin % 4} << (bin / 4 - 1);
}
inline constexpr uint32_t kBins = bin_of(~uint32_t{0}) + 1;

/// Why an access missed, in a cache of `capacity` lines.
uint64_t report::MissCauses::* cause_of_miss(const events::LineAccess& access, const Touch& touch,
                                             uint64_t capacity);

/// Hits, reuse distances, misses by cause and sharing, at one level of cache.
struct CacheSums {
  using ByOperation = std::array<uint64_t, 4>;

  ByOperation sectors{};
  ByOperation missed_sectors{};
  std::array<uint64_t, kTouchers> sectors_by_toucher{};
  report::MissCauses misses;
  uint64_t cold = 0;
  uint64_t dram_bytes_read = 0;
  uint64_t dram_bytes_written = 0;
  uint64_t check_bytes_read = 0;
  ByOperation missed_nearby{};  ///< These four are as in events::Onward.
  uint64_t crossed = 0;
  uint64_t crossed_missed = 0;
  uint64_t partly_written = 0;

  uint64_t conflict_sectors = 0;
  /// Loaded again at up to twice the cache's capacity: after the same block, and after another.
  uint64_t nearly_kept_sectors = 0;
  uint64_t others_nearly_kept_sectors = 0;
  /// Loaded, other than by a broadcast, after another warp of the block.
  uint64_t block_shared_sectors = 0;
  std::vector<uint64_t> accesses_by_group;                        ///< Of sets.
  std::array<std::array<uint64_t, kTouchers - 1>, kBins> bins{};  ///< By who touched the line last.

  void add_distance(Toucher toucher, uint32_t distance) {
    ++(toucher == Toucher::nobody ? cold : bins[bin_of(distance)][static_cast<size_t>(toucher)]);
  }

  void add_sectors(Toucher toucher, uint64_t count) {
    sectors_by_toucher[static_cast<size_t>(toucher)] += count;
  }

  /// Returns whether it is a conflict miss.
  [[gnu::noinline]] bool add_miss(const events::LineAccess& access, events::Operation operation,
                                  const Touch& touch, uint64_t capacity);

  CacheSums& operator+=(const CacheSums& more);
  void scale(double factor);

  uint64_t all_sectors() const { return std::reduce(sectors.begin(), sectors.end()); }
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
