#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/reuse/recency.h"
#include "core/analysis/reuse/touch.h"

namespace warpglass::analysis {

/// Names a warp in an SM: its index, above it its block's slot, and above those the count of blocks that have
/// had the slot. It has 15 bits, and 0 is nobody.
using WarpName = uint16_t;

/// A line's last touch in one word: its stamp, whether it was transient, and one of its sectors.
struct LastTouch {
  static constexpr unsigned kStampShift = 3;

  int32_t bits = -(1 << kStampShift);

  static LastTouch of(Recency::Stamp at, uint32_t sector, bool is_transient) {
    return {static_cast<int32_t>((at << kStampShift) + (is_transient ? kSectorsPerLine : 0) + sector)};
  }
  Recency::Stamp stamp() const { return bits >> kStampShift; }
  bool was_transient() const { return (bits & kSectorsPerLine) != 0; }
  uint32_t sector() const { return bits & (kSectorsPerLine - 1); }
};

/// What an SM's history knew of each line access of a batch, in arrays so that vector code can read them.
struct SmTouches {
  uint32_t block_bits = 0;  ///< Those of a name that tell blocks apart.
  std::vector<WarpName> own;
  std::vector<LastTouch> last;
  std::vector<uint64_t> of_sectors;  ///< For each, the name of the warp that touched it last.
  std::vector<uint32_t> distances;

  Toucher toucher(size_t i) const {
    const uint32_t name = of_sectors[i] >> uint64_t{16 * last[i].sector()} & 0xFFFF;
    const uint32_t differences = name ^ own[i];
    // Nobody differs from every block too.
    return static_cast<Toucher>(std::min(differences, 1U) + std::min(differences & block_bits, 1U) +
                                (name == 0 ? 2 : 0));
  }

  bool is_own(size_t i, events::SectorMask sectors) const {
    return with_fields(of_sectors[i], sectors, own[i]) == of_sectors[i];
  }

  /// The sectors that another warp touched last, or nobody did; and likewise for blocks.
  uint32_t not_by_warp(size_t i) const { return nonzero_sectors(of_sectors[i] ^ own[i] * kEachSector); }
  uint32_t not_by_block(size_t i) const {
    return nonzero_sectors((of_sectors[i] ^ own[i] * kEachSector) & block_bits * kEachSector);
  }

  uint32_t by_nobody(size_t i) const { return ~nonzero_sectors(of_sectors[i]) & 0xF; }

  Touch in_full(size_t i, events::SectorMask requested) const {
    Touch touch{distances[i], toucher(i), last[i].was_transient()};
    touch.add_sectors(Toucher::nobody, requested & by_nobody(i));
    touch.add_sectors(Toucher::same_warp, requested & ~not_by_warp(i));
    touch.add_sectors(Toucher::same_block, requested & not_by_warp(i) & ~not_by_block(i));
    touch.add_sectors(Toucher::other_block, requested & not_by_block(i) & ~by_nobody(i));
    return touch;
  }
};

/// When, and by which warp, each line was last touched in one SM during one launch.
///
/// A line past the horizon whose blocks have all ended has only "touched" left to say, so it shrinks to a
/// bit for each sector. The table is our own because a batch's lines have to be prefetched.
class SmHistory {
 public:
  /// Distances from here up are not told apart.
  static constexpr uint32_t kHorizon = 1 << 16;

  SmHistory(uint32_t slots, uint32_t warps_per_block);

  std::span<const uint64_t> seated() const { return {seated_.data(), seated_.size()}; }

  /// Takes note of the blocks that now have the slots.
  void set_resident_blocks(std::span<const uint64_t> blocks);

  /// `lines` are those of the requests. The arrays of `touches` may be longer.
  void touch_all(std::span<const events::Request> requests, std::span<const events::LineAccess> lines,
                 SmTouches& touches);

  /// Prefetches their entries.
  void expect(std::span<const events::LineAccess> lines) const {
    const Entry* const entries = entries_.data();
    for (const uint32_t shift = shift_; const events::LineAccess& access : lines) {
      const Entry* const home = entries + home_of(access.line, shift);
      events::fetch_ahead(home);
      events::fetch_ahead(home + (access.lookup != events::Lookup::present ? kLikelyProbes : 0));
    }
  }
  void list_state(events::FetchList& list) const { recency_.list_latest(list); }

  uint64_t distinct_lines() const { return recency_.live() + distant_lines_; }

 private:
  static constexpr uint32_t kSeatBits = 7;
  static constexpr size_t kUsualSlots = 16;
  static constexpr WarpName kNobody = 0;
  static constexpr WarpName kEnded = 1;
  static constexpr events::LineId kEmpty = ~events::LineId{0};

  /// The table has so many spare entries, so that a prefetch need not wrap round.
  static constexpr size_t kLikelyProbes = 3;

  struct Entry {
    events::LineId line = kEmpty;
    LastTouch last;
    std::array<WarpName, kSectorsPerLine> touchers{};
  };

  static uint32_t home_of(events::LineId line, uint32_t shift) { return line * 0x9E3779B1U >> shift; }

  struct Table {
    Entry* entries;
    uint32_t shift;

    uint32_t home_of(events::LineId line) const { return SmHistory::home_of(line, shift); }

    /// The line's entry, or the empty one where it would go.
    Entry& find(events::LineId line, uint32_t at) const {
      while (entries[at].line != line && entries[at].line != kEmpty) at = (at + 1) & UINT32_MAX >> shift;
      return entries[at];
    }
  };

  Table table() { return {entries_.data(), shift_}; }
  void name_warps(std::span<const events::Request> requests, WarpName* names) const;
  void exchange_entries(std::span<const events::LineAccess> lines, size_t first, SmTouches& touches);
  void bring_home(Table known, events::LineId line, uint32_t home);
  [[gnu::noinline]] void recall(events::LineId line, Entry& entry);
  void name_blocks();
  bool is_resident(WarpName warp) const;
  static void for_each_in_use(std::span<Entry> entries, auto visit);
  void drop_distant_lines();
  [[gnu::noinline]] void renumber();
  [[gnu::noinline]] void make_room(size_t more);
  void restart_generations();

  uint32_t warp_bits_;
  // In place, since each allocation is another wait for the host's memory.
  boost::container::small_vector<uint64_t, kUsualSlots> seated_;
  boost::container::small_vector<WarpName, kUsualSlots> block_names_;
  std::vector<uint32_t> generations_;
  std::vector<Entry> entries_;
  uint32_t shift_;
  Recency recency_;
  boost::unordered_flat_map<uint32_t, uint64_t> distant_;  ///< Touched sectors, by run of 16 lines.
  uint64_t distant_lines_ = 0;                             ///< That have no entry.
};

}  // namespace warpglass::analysis
