#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "core/sim/cache/tag_store.h"
#include "core/sim/events/matches.h"

namespace warpglass::cache {

/// The lines of one partition of L2, an LRU cache.
///
/// An L2 is far larger than the host's caches. With up to 16 ways, all that is known of a set fills three of
/// the host's cache lines, which can be prefetched. Wider sets find their slots through a TagStore.
class L2Tags {
  static constexpr uint32_t kMaxWays = events::kMatchedAtOnce;

 public:
  struct State {
    events::SectorMask valid = 0;
    events::SectorMask filling = 0;  ///< Valid sectors whose data arrives at the slot's `filled_at`.
    uint8_t dirty : 4 = 0;
    uint8_t lacks_words : 1 = 0;
    uint8_t is_evicted_last : 1 = 0;
  };

 private:
  struct alignas(64) Set {
    Set() { ids.fill(kNoLine); }

    std::array<events::LineId, kMaxWays> ids;
    /// For each way, the number of others that have been used since.
    events::MatchedBytes ages{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    std::array<State, kMaxWays> states{};
    std::array<uint32_t, kMaxWays> filled_at{};
  };

 public:
  /// The place of one line, or none.
  class Slot {
   public:
    Slot() = default;
    explicit operator bool() const { return set_ != nullptr; }
    bool operator==(const Slot&) const = default;

    State& state() const { return set_->states[way_]; }
    uint32_t& filled_at() const { return set_->filled_at[way_]; }

   private:
    friend class L2Tags;
    Slot(Set& set, size_t way) : set_(&set), way_(way) {}

    Set* set_ = nullptr;
    size_t way_ = 0;
  };

  struct Taken {
    Slot slot;
    events::LineId before = kNoLine;  ///< The line that was in it: the same one, or the one evicted.
  };

  explicit L2Tags(const device::CacheGeometry& geometry)
      : ways_(geometry.ways), sets_(ways_ > kMaxWays ? geometry.lines() / kMaxWays + 1 : geometry.sets) {
    if (ways_ > kMaxWays) wide_.emplace(geometry);
  }

  /// Slots are numbered from 0 up to their count.
  size_t number_of(Slot slot) const {
    return (slot.set_ - sets_.data()) * (wide_ ? kMaxWays : ways_) + slot.way_;
  }

  void prefetch(uint32_t set) const {
    const Set& record = sets_[set];
    events::fetch_ahead(&record.ids);
    events::fetch_ahead(&record.ages);
    events::fetch_ahead(&record.filled_at);
  }

  Slot find(events::LineId id, uint32_t set) {
    if (wide_) [[unlikely]] {
      const Wide::Line* line = wide_->find(id);
      return line != nullptr ? numbered(wide_->slot_of(*line)) : Slot{};
    }
    const uint32_t found = events::matches(sets_[set].ids, id);
    return found != 0 ? Slot(sets_[set], std::countr_zero(found)) : Slot{};
  }

  /// Finds the line, or gives it the set's oldest slot, and marks it as used.
  Taken take(events::LineId id, uint32_t set, Policy policy) {
    if (wide_) [[unlikely]] {
      const auto [number, evicted] = take_from(*wide_, id, policy);
      return {numbered(number), evicted};
    }
    Set& record = sets_[set];
    const events::MatchedBytes ages = record.ages;
    const auto oldest = static_cast<int8_t>(ways_ - 1);
    const uint32_t found = events::matches(record.ids, id);
    const uint32_t way = std::countr_zero(found != 0 ? found : events::matches(ages, oldest));
    const int8_t own = record.ages[way];
    // A comparison that holds gives -1.
    if (policy == Policy::evict_first) [[unlikely]] {
      record.ages = ages == own ? oldest : ages + ((ages > own) & (ages <= oldest));
    } else {
      record.ages = (ages - (ages < own)) & (ages != own);
    }
    return {{record, way}, found != 0 ? id : std::exchange(record.ids[way], id)};
  }

  /// The slot that this many others of a slot's set have been used after. A wide set keeps no such order.
  Slot of_age(Slot in_set, uint32_t age) const {
    if (age >= ways_ || wide_) return {};
    return {*in_set.set_, static_cast<size_t>(std::countr_zero(events::matches(in_set.set_->ages, age)))};
  }

  /// Calls `visit` with the line and the state of each of a set's ways, the oldest first.
  void for_each_by_age(uint32_t set, auto visit) const {
    if (wide_) {
      return wide_->for_each_by_age(set, [&](events::LineId line, uint32_t number) {
        visit(line, sets_[number / kMaxWays].states[number % kMaxWays]);
      });
    }
    for (uint32_t age = ways_; age-- > 0;) {
      const uint32_t way = std::countr_zero(events::matches(sets_[set].ages, age));
      visit(sets_[set].ids[way], sets_[set].states[way]);
    }
  }

  void for_each_slot(auto visit) {
    for (Set& record : sets_) {
      for (size_t way = 0; way < kMaxWays; ++way) visit(Slot(record, way));
    }
  }

 private:
  using Wide = TagStore<uint32_t, std::monostate>;

  Slot numbered(uint32_t number) { return {sets_[number / kMaxWays], number % kMaxWays}; }

  [[gnu::noinline]] static std::pair<uint32_t, events::LineId> take_from(Wide& tags, events::LineId id,
                                                                         Policy policy) {
    Wide::Line* const found = tags.find(id);
    events::LineId evicted = id;
    Wide::Line& line = found != nullptr ? *found : tags.allocate(id, evicted);
    tags.mark_used(line, policy);
    return {tags.slot_of(line), evicted};
  }

  uint32_t ways_;
  std::vector<Set> sets_;  ///< With wide sets, only the states and times of 16 slots each.
  std::optional<Wide> wide_;
};

}  // namespace warpglass::cache
