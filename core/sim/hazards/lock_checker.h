#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "core/sim/hazards/data.h"
#include "core/sim/hazards/sections.h"
#include "core/sim/hazards/suspects.h"

namespace warpglass::sim::hazards {

/// Finds global data that is touched inside a critical section, and also without the lock or without a fence.
/// Other races in global memory are often meant, and are left alone. Warps are numbered across the pass.
class LockChecker {
 public:
  LockChecker(const Grid& grid, const Survey& survey, const Sections& sections, Budget& budget);

  /// Blocks come in the order of their warps' numbers.
  void add_block(uint64_t block) { blocks_.push_back(block); }

  void sync(const Sync& sync, uint32_t time);
  void fence(uint32_t warp, LaneMask lanes, uint32_t time, bool is_block_scoped);
  /// A plain or volatile access. `stored` is what a store writes, if that is known.
  void access(const Mark& mark, events::Word word, const LaneBytes* stored);

  /// Only now are the critical sections known.
  void finish(Suspects& suspects) const;

 private:
  using Section = Sections::Section;
  struct Judge;

  /// Two accesses by different threads to one word, of which one writes.
  struct Pair {
    Mark first;
    Mark second;
    events::Word word;
    Values values = Values::different;
    bool is_ordered = false;
  };

  struct Fence {
    uint32_t warp = 0;
    LaneMask lanes = 0;
    uint32_t time = 0;
    bool is_block_scoped = false;
  };

  uint32_t block_of(uint32_t thread) const { return thread / kWarpSize / warps_per_block_; }
  void keep(const Pair& pair);
  bool have_met(uint32_t thread, uint32_t other, uint32_t from, uint32_t to) const;
  std::vector<Section> sections_around(const Mark& mark) const;
  bool has_fence(const Pair& pair, const Mark& access, const Section& section, uint32_t from,
                 uint32_t to) const;
  std::optional<Hazard::Kind> missing_lock(const Pair& pair) const;
  std::optional<Hazard::Kind> missing_fence(const Pair& pair) const;
  Party party_of(const Mark& mark, events::Word word) const;

  const Survey& survey_;
  const Sections& sections_;
  Budget& budget_;
  uint32_t threads_per_block_;
  uint32_t warps_per_block_;
  std::vector<uint64_t> blocks_;
  Clocks clocks_;
  boost::unordered_flat_map<events::Word, Cell> cells_;
  std::vector<Fence> fences_;
  std::map<uint32_t, std::vector<std::pair<uint32_t, LaneMask>>> meetings_;  ///< Each warp's times and lanes.
  std::map<uint32_t, std::vector<uint32_t>> barriers_;                       ///< Each block's times.
  /// A few for each two instructions, by whether they are ordered, are in one block and store equal values.
  std::map<std::tuple<uint32_t, uint32_t, bool, bool, Values>, std::vector<Pair>> pairs_;
};

/// Barriers are objects beyond the end of any shared memory.
inline constexpr uint32_t kFirstBarrierOffset = 1 << 23;

inline events::Word barrier_object(uint64_t block, uint32_t barrier) {
  return events::Word::shared(block, kFirstBarrierOffset + barrier);
}

}  // namespace warpglass::sim::hazards
