#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "core/sim/cache/allocation.h"
#include "core/sim/cache/policy.h"
#include "core/sim/cache/set_map.h"
#include "core/sim/cache/victims.h"
#include "core/sim/events/prefetch.h"

namespace warpglass::cache {

/// The lines of a set-associative LRU cache, each with a `State`. An L1 set has hundreds of ways, so lines
/// are found through a hash table. A hit only timestamps its line; a set is sorted when its list of victims
/// is empty. `Index` numbers the lines, and a narrow type keeps a hundred L1s small.
template <typename Index, typename State>
class TagStore {
  static constexpr Index kNone = std::numeric_limits<Index>::max();
  static constexpr events::LineId kEmpty = kNoLine;

 public:
  struct Line {
    events::LineId id = kEmpty;
    Index set = 0;
    Index next_in_bucket = kNone;
    uint32_t used_at = 0;
    State state{};
  };

  /// Tests pass `first_use` to make the clock wrap.
  explicit TagStore(const device::CacheGeometry& geometry, uint32_t first_use = 0)
      : clock_(first_use),
        lines_(geometry.lines()),
        buckets_(std::bit_ceil(2 * geometry.lines()), kNone),
        bucket_shift_(32 - std::countr_zero(buckets_.size())),
        ways_(geometry.ways),
        set_of_(geometry),
        victims_(geometry.sets) {
    for (size_t slot = 0; slot < lines_.size(); ++slot) lines_[slot].set = slot / ways_;
  }

  uint32_t set_of(events::LineId id) const { return set_of_(id); }
  uint32_t slot_of(const Line& line) const { return &line - lines_.data(); }

  Line* find(events::LineId id) {
    for (Index at = buckets_[bucket_of(id)]; at != kNone; at = lines_[at].next_in_bucket) {
      if (lines_[at].id == id) return &lines_[at];
    }
    return nullptr;
  }

  /// Gives the set's oldest line to `id`, for the caller to mark as used. It still has the state of the line
  /// that it displaced, whose number goes to `evicted`.
  Line& allocate(events::LineId id, events::LineId& evicted) {
    const Index taken = take_victim(set_of(id));
    Line& line = lines_[taken];
    if (line.id != kEmpty) {
      Index* link = &buckets_[bucket_of(line.id)];
      while (*link != taken) link = &lines_[*link].next_in_bucket;
      *link = line.next_in_bucket;
    }
    evicted = std::exchange(line.id, id);
    line.next_in_bucket = std::exchange(buckets_[bucket_of(id)], taken);
    return line;
  }

  Line& allocate(events::LineId id) {
    events::LineId evicted = kNoLine;
    return allocate(id, evicted);
  }

  void mark_used(Line& line, Policy policy) {
    if (clock_ == UINT32_MAX) [[unlikely]]
      restart_clock();
    line.used_at = ++clock_;
    if (policy == Policy::evict_first) make_next_victim(line);
  }

  /// Prefetches the host memory that looking up and allocating up to 32 lines will read. Each pass needs what
  /// the previous one fetched, while the reads within a pass overlap.
  void prefetch(std::span<const events::LineId> ids) const {
    for (const events::LineId id : ids) events::fetch_ahead(&buckets_[bucket_of(id)]);
    std::array<const Line*, 2 * kWarpSize> evicted;
    size_t count = 0;
    if (victims_.size() <= ids.size()) {
      const size_t each = 2 * ids.size() / victims_.size();
      for (const Victims& victims : victims_) {
        for (const Victim victim : std::span(victims).last(std::min(each, victims.size())))
          events::fetch_ahead(evicted[count++] = &lines_[victim.slot()]);
      }
    }
    for (const events::LineId id : ids) prefetch_first_in_bucket(id);
    for (const Line* line : std::span(evicted).first(count))
      events::fetch_ahead(&buckets_[bucket_of(line->id)]);
  }

  /// Calls `visit` with the line and the slot of each of a set's ways, the oldest first.
  void for_each_by_age(uint32_t set, auto visit) const {
    Victims victims;
    list_by_age(set * ways_, ways_, victims);
    for (; !victims.empty(); victims.pop_back())
      visit(lines_[victims.back().slot()].id, victims.back().slot());
  }

  void prefetch_all() const {
    events::fetch_all_ahead(std::span(buckets_));
    events::fetch_all_ahead(std::span(lines_));
    for (const Victims& victims : victims_) events::fetch_all_ahead(std::span(victims));
  }

 private:
  uint32_t bucket_of(events::LineId id) const { return id * 0x9E3779B1U >> bucket_shift_; }

  void prefetch_first_in_bucket(events::LineId id) const {
    const Index first = buckets_[bucket_of(id)];
    events::fetch_ahead(&lines_[first != kNone ? first : 0]);
  }

  bool is_spared(Victim victim) const { return lines_[victim.slot()].used_at != victim.used_at(); }

  Index take_victim(uint32_t set) {
    for (Victims& victims = victims_[set];;) {
      if (victims.empty()) list_by_age(set * ways_, ways_, victims);
      const Victim victim = victims.back();
      victims.pop_back();
      if (!is_spared(victim)) return victim.slot();
    }
  }

  [[gnu::noinline]] void list_by_age(uint32_t first, uint32_t count, Victims& victims) const {
    victims.resize(count);
    for (uint32_t i = 0; i < count; ++i) victims[i] = {first + i, lines_[first + i].used_at};
    put_oldest_last(victims);
  }

  void drop_spared(Victims& victims) const {
    std::erase_if(victims, [&](Victim victim) { return is_spared(victim); });
  }

  [[gnu::noinline]] void make_next_victim(const Line& line) {
    Victims& victims = victims_[line.set];
    if (victims.size() > 2 * size_t{ways_}) drop_spared(victims);
    victims.emplace_back(slot_of(line), line.used_at);
  }

  [[gnu::noinline]] void restart_clock() {
    for (Victims& victims : victims_) drop_spared(victims);
    Victims all;
    list_by_age(0, lines_.size(), all);
    clock_ = all.size();
    for (size_t newer = 0; newer < all.size(); ++newer) lines_[all[newer].slot()].used_at = clock_ - newer;
    for (Victims& victims : victims_) {
      for (Victim& victim : victims) victim = {victim.slot(), lines_[victim.slot()].used_at};
    }
  }

  uint32_t clock_;
  std::vector<Line> lines_;
  std::vector<Index> buckets_;
  uint32_t bucket_shift_;
  uint32_t ways_;
  SetMap set_of_;
  std::vector<Victims> victims_;  ///< For each set.
};

}  // namespace warpglass::cache
