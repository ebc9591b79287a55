#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "core/cache/policy.h"
#include "core/cache/set_map.h"
#include "core/trace/prefetch.h"

namespace warpglass::cache {

/// The lines of a set-associative LRU cache, each with a `State`. Every operation takes constant time,
/// because an L1 set has hundreds of ways: lines are found through a hash table, and each set is a ring in
/// order of use. `Index` numbers the lines, and a narrow one keeps a hundred L1s in the host's cache.
template <typename Index, typename State>
class TagStore {
  static constexpr Index kNone = std::numeric_limits<Index>::max();
  static constexpr trace::LineId kEmpty = ~trace::LineId{0};

 public:
  struct Line {
    trace::LineId id = kEmpty;
    Index set = 0;
    Index next_in_bucket = kNone;
    Index newer = 0;
    Index older = 0;
    State state{};
  };

  explicit TagStore(const device::CacheGeometry& geometry)
      : set_of_(geometry),
        lines_(geometry.lines()),
        newest_(geometry.sets),
        buckets_(std::bit_ceil(2 * geometry.lines()), kNone),
        bucket_shift_(32 - std::countr_zero(buckets_.size())) {
    for (uint32_t set = 0; set < geometry.sets; ++set) {
      const uint32_t first = newest_[set] = set * geometry.ways;
      for (uint32_t way = 0; way < geometry.ways; ++way) {
        Line& line = lines_[first + way];
        line.set = set;
        line.newer = first + (way + 1 == geometry.ways ? 0 : way + 1);
        line.older = first + (way == 0 ? geometry.ways : way) - 1;
      }
    }
  }

  uint32_t set_of(trace::LineId id) const { return set_of_(id); }

  Line* find(trace::LineId id) {
    for (Index at = buckets_[bucket_of(id)]; at != kNone; at = lines_[at].next_in_bucket) {
      if (lines_[at].id == id) return &lines_[at];
    }
    return nullptr;
  }

  /// Gives the set's oldest line to `id`. It still has the state of the line that it displaced.
  Line& allocate(trace::LineId id) {
    Index& newest = newest_[set_of(id)];
    const Index taken = newest = lines_[newest].newer;
    Line& line = lines_[taken];
    if (line.id != kEmpty) {
      Index* link = &buckets_[bucket_of(line.id)];
      while (*link != taken) link = &lines_[*link].next_in_bucket;
      *link = line.next_in_bucket;
    }
    line.id = id;
    line.next_in_bucket = std::exchange(buckets_[bucket_of(id)], taken);
    return line;
  }

  void mark_used(Line& line, Policy policy) {
    Line* const lines = lines_.data();
    const auto at = static_cast<Index>(&line - lines);
    Index& head = newest_[line.set];
    if (const Index newest = head; at != newest) {
      const Index newer = line.newer;
      const Index older = line.older;
      lines[newer].older = older;
      lines[older].newer = newer;
      const Index oldest = std::exchange(lines[newest].newer, at);
      line.older = newest;
      line.newer = oldest;
      lines[oldest].older = at;
    }
    head = policy == Policy::evict_first ? line.older : at;
  }

  /// To be called well before `prefetch_line`, which is to be called well before the access.
  void prefetch_bucket(trace::LineId id) const { trace::fetch_ahead(&buckets_[bucket_of(id)]); }

  void prefetch_line(trace::LineId id) const {
    const Index first = buckets_[bucket_of(id)];
    trace::fetch_ahead(&lines_[first != kNone ? first : 0]);
  }

  void prefetch_all() const {
    trace::fetch_all_ahead(std::span(buckets_));
    trace::fetch_all_ahead(std::span(lines_));
  }

 private:
  uint32_t bucket_of(trace::LineId id) const { return id * 0x9E3779B1U >> bucket_shift_; }

  SetMap set_of_;
  std::vector<Line> lines_;
  std::vector<Index> newest_;  ///< For each set; the ring closes, so its `newer` is the oldest.
  std::vector<Index> buckets_;
  uint8_t bucket_shift_;
};

}  // namespace warpglass::cache
