#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "core/sim/cache/tag_store.h"

namespace warpglass::cache {

/// Which line is in each slot of an LRU cache. A slot is its set's number times the ways, plus its way.
///
/// An L2 is far larger than the host's caches. With up to 16 ways, a set's tags fill one host cache line and
/// its LRU order one word, so both can be prefetched. Wider sets use a TagStore.
class L2Tags {
 public:
  struct Taken {
    uint32_t slot = 0;
    events::LineId before = kNoLine;  ///< The line that was in it: the same one, or the one evicted.
  };

  explicit L2Tags(const device::CacheGeometry& geometry) : ways_(geometry.ways) {
    if (ways_ > kMaxWays) {
      wide_.emplace(geometry);
    } else {
      sets_.resize(geometry.sets);
      orders_.assign(geometry.sets, 0xFEDCBA9876543210);
    }
  }

  void prefetch(uint32_t set) const {
    if (wide_) return;
    events::fetch_ahead(&sets_[set]);
    events::fetch_ahead(&orders_[set]);
  }

  std::optional<uint32_t> find(events::LineId id, uint32_t set) {
    if (wide_) {
      const Wide::Line* line = wide_->find(id);
      return line != nullptr ? std::optional(wide_->slot_of(*line)) : std::nullopt;
    }
    const uint32_t found = way_after(id, set);
    return found != 0 ? std::optional(set * ways_ + found - 1) : std::nullopt;
  }

  /// Finds the line, or gives it the set's oldest slot, and marks it as used.
  Taken take(events::LineId id, uint32_t set, Policy policy) {
    if (wide_) [[unlikely]]
      return take_from(*wide_, id, policy);
    const uint32_t found = way_after(id, set);
    uint64_t& order = orders_[set];
    const uint32_t oldest_shift = kWayBits * (ways_ - 1);
    const uint64_t way = found != 0 ? found - 1 : order >> oldest_shift & (kMaxWays - 1);
    const events::LineId evicted = std::exchange(sets_[set].ids[way], id);

    const uint64_t differences = order ^ way * kEachWay;
    const uint64_t equal = (differences - kEachWay) & ~differences & kEachWay << (kWayBits - 1);
    const uint64_t newer = ((equal & -equal) >> (kWayBits - 1)) - 1;
    const uint64_t others = (order & newer) | (order >> kWayBits & ~newer);
    order = policy == Policy::evict_first
                ? (others & ((uint64_t{1} << oldest_shift) - 1)) | way << oldest_shift
                : others << kWayBits | way;
    return {static_cast<uint32_t>(set * ways_ + way), evicted};
  }

  /// The slot that this many others of its set have been used after. A wide set keeps no such order.
  std::optional<uint32_t> slot_of_age(uint32_t set, uint32_t age) const {
    if (wide_ || age >= ways_) return std::nullopt;
    return set * ways_ + (orders_[set] >> kWayBits * age & (kMaxWays - 1));
  }

  /// Calls `visit` with the line and the slot of each of a set's ways, the oldest first.
  void for_each_by_age(uint32_t set, auto visit) const {
    if (wide_) return wide_->for_each_by_age(set, visit);
    for (uint32_t age = ways_; age-- > 0;) {
      const uint32_t way = orders_[set] >> kWayBits * age & (kMaxWays - 1);
      visit(sets_[set].ids[way], set * ways_ + way);
    }
  }

 private:
  static constexpr uint32_t kWayBits = 4;
  static constexpr uint32_t kMaxWays = 1 << kWayBits;
  static constexpr uint64_t kEachWay = 0x1111111111111111;

  using Wide = TagStore<uint32_t, std::monostate>;

  struct alignas(64) Set {
    Set() { ids.fill(~events::LineId{0}); }
    std::array<events::LineId, kMaxWays> ids;
  };

  /// One more than the line's way, or 0. A sum, so that it compiles to vector code.
  uint32_t way_after(events::LineId id, uint32_t set) const {
    const auto& ids = sets_[set].ids;
    uint32_t found = 0;
#pragma GCC unroll 1
    for (uint32_t way = 0; way < kMaxWays; ++way) found += (way + 1) & -static_cast<uint32_t>(ids[way] == id);
    return found;
  }

  [[gnu::noinline]] static Taken take_from(Wide& tags, events::LineId id, Policy policy) {
    Wide::Line* const found = tags.find(id);
    events::LineId evicted = id;
    Wide::Line& line = found != nullptr ? *found : tags.allocate(id, evicted);
    tags.mark_used(line, policy);
    return {tags.slot_of(line), evicted};
  }

  uint32_t ways_;
  std::vector<Set> sets_;
  std::vector<uint64_t> orders_;  ///< Each set's ways, the newest in the lowest bits.
  std::optional<Wide> wide_;
};

}  // namespace warpglass::cache
