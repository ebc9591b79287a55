#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/sim/cache/allocation.h"
#include "core/sim/cache/policy.h"
#include "core/sim/cache/set_map.h"
#include "core/sim/cache/victims.h"
#include "core/sim/events/fetch_queue.h"

namespace warpglass::cache {

/// The lines of a set-associative LRU cache, each with a `State`. An L1 set has hundreds of ways, so lines
/// are found through a hash table. A hit only timestamps its line; a set is sorted when its list of victims
/// is empty. `Index` numbers the lines, and a narrow type keeps a hundred L1s small.
template <typename Index, typename State>
class TagStore {
 public:
  struct Line {
    events::LineId id = kNoLine;
    Index next_in_bucket = 0;
    Index previous_in_bucket = 0;  ///< Meaningless for the first.
    uint32_t used_at = 0;
    State state{};
  };

  /// Tests pass `first_use` to make the clock wrap.
  explicit TagStore(const device::CacheGeometry& geometry, uint32_t first_use = 0)
      : clock_(first_use),
        none_(geometry.lines()),
        lines_(geometry.lines() + 1, {.next_in_bucket = none_, .previous_in_bucket = none_}),
        buckets_(std::bit_ceil(2 * geometry.lines()), none_),
        bucket_count_(buckets_.size()),
        ways_(geometry.ways),
        over_ways_((uint64_t{1} << kOverWaysBits) / ways_ + 1),
        set_of_(geometry),
        victims_(geometry.sets) {}

  /// It counts the uses, though now and then it jumps back.
  uint32_t clock() const { return clock_; }
  uint32_t set_of(events::LineId id) const { return set_of_(id); }
  uint32_t slot_of(const Line& line) const { return &line - lines_.data(); }
  uint32_t set_of_slot(uint32_t slot) const { return slot * over_ways_ >> kOverWaysBits; }
  uint32_t set_holding(const Line& line) const { return set_of_slot(slot_of(line)); }
  Line& operator[](uint32_t slot) { return lines_[slot]; }

  /// The line's slot, or one that holds no line.
  uint32_t slot_for(events::LineId id) const { return search_from(buckets_[bucket_of(id)], id); }

  /// For a line that may well be absent. The first step then needs no branch.
  Line* find(events::LineId id) {
    const uint32_t first = buckets_[bucket_of(id)];
    const uint32_t is_other = -static_cast<uint32_t>(lines_[first].id != id);
    const uint32_t slot = search_from(first ^ ((first ^ lines_[first].next_in_bucket) & is_other), id);
    return slot != none_ ? &lines_[slot] : nullptr;
  }

  /// Gives the set's oldest line to `id`, for the caller to mark as used. It still has the state of the line
  /// that it displaced, whose number goes to `evicted`.
  Line& allocate(events::LineId id, events::LineId& evicted) {
    const Index taken = take_victim(set_of(id));
    Line& line = lines_[taken];
    const auto [old, next, previous, used_at, state] = line;
    // With no branch, since the host could not predict one.
    const std::array<Index*, 2> links{&lines_[previous].next_in_bucket, &buckets_[bucket_of(old)]};
    *links[*links[1] == taken ? 1 : 0] = next;
    lines_[next].previous_in_bucket = previous;
    evicted = std::exchange(line.id, id);
    line.next_in_bucket = std::exchange(buckets_[bucket_of(id)], taken);
    lines_[line.next_in_bucket].previous_in_bucket = taken;
    return line;
  }

  Line& allocate(events::LineId id) {
    events::LineId evicted = kNoLine;
    return allocate(id, evicted);
  }

  /// Whether there is time on the clock for so many calls of `stamp`.
  bool can_stamp(uint32_t uses) const { return clock_ <= UINT32_MAX - uses; }
  void stamp(Line& line) { line.used_at = ++clock_; }

  void mark_used(Line& line, Policy policy) {
    if (!can_stamp(1)) [[unlikely]]
      restart_clock();
    stamp(line);
    if (policy == Policy::evict_first) make_next_victim(line);
  }

  /// Calls `visit` with the line and the slot of each of a set's ways, the oldest first.
  void for_each_by_age(uint32_t set, auto visit) const {
    Victims victims;
    list_by_age(set * ways_, ways_, victims);
    for (; !victims.empty(); victims.pop_back())
      visit(lines_[victims.back().slot()].id, victims.back().slot());
  }

  void list_all(events::FetchList& list) const {
    list.add(std::span(lines_));
    list_buckets(list);
  }
  void list_buckets(events::FetchList& list) const { list.add(std::span(buckets_)); }

  void list_victims(size_t allocations, events::FetchList& list) const {
    if (victims_.size() > allocations) return;
    list.add(std::span(victims_));
    const size_t each = 2 * allocations / victims_.size() + 1;
    for (const Victims& victims : victims_) list.add(std::span(victims).last(std::min(each, victims.size())));
  }

 private:
  static constexpr unsigned kOverWaysBits = 40;

  uint32_t bucket_of(events::LineId id) const { return uint64_t{id * 0x9E3779B1U} * bucket_count_ >> 32; }

  uint32_t search_from(uint32_t at, events::LineId id) const {
    while (lines_[at].id != id && at != none_) [[unlikely]]
      at = lines_[at].next_in_bucket;
    return at;
  }

  bool is_spared(Victim victim) const { return lines_[victim.slot()].used_at != victim.used_at(); }

  Index take_victim(uint32_t set) {
    constexpr int kVictimsAhead = 2;
    for (Victims& victims = victims_[set];;) {
      if (victims.empty()) list_by_age(set * ways_, ways_, victims);
      const Victim victim = victims.back();
      victims.pop_back();
      if (victims.size() >= kVictimsAhead) events::fetch_ahead(&lines_[victims.end()[-kVictimsAhead].slot()]);
      if (!is_spared(victim)) return victim.slot();
    }
  }

  [[gnu::noinline]] void list_by_age(uint32_t first, uint32_t count, Victims& victims) const {
    thread_local std::vector<uint32_t> times;
    times.resize(count);
    std::ranges::transform(std::span(lines_).subspan(first, count), times.begin(), &Line::used_at);
    list_oldest_last(first, times, victims);
  }

  void drop_spared(Victims& victims) const {
    std::erase_if(victims, [&](Victim victim) { return is_spared(victim); });
  }

  [[gnu::noinline]] void make_next_victim(const Line& line) {
    Victims& victims = victims_[set_holding(line)];
    if (victims.size() > 2 * size_t{ways_}) drop_spared(victims);
    victims.emplace_back(slot_of(line), line.used_at);
  }

  [[gnu::noinline]] void restart_clock() {
    for (Victims& victims : victims_) drop_spared(victims);
    Victims all;
    list_by_age(0, none_, all);
    clock_ = all.size();
    for (size_t newer = 0; newer < all.size(); ++newer) lines_[all[newer].slot()].used_at = clock_ - newer;
    for (Victims& victims : victims_) {
      for (Victim& victim : victims) victim = {victim.slot(), lines_[victim.slot()].used_at};
    }
  }

  uint32_t clock_;
  Index none_;  ///< A spare line after the others, so that linking needs no branch.
  std::vector<Line> lines_;
  std::vector<Index> buckets_;
  uint64_t bucket_count_;
  uint32_t ways_;
  uint64_t over_ways_;  ///< Divides exactly, for 2^23 slots and 2^16 ways.
  SetMap set_of_;
  std::vector<Victims> victims_;  ///< For each set.
};

}  // namespace warpglass::cache
