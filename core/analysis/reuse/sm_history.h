#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/reuse/recency.h"
#include "core/analysis/reuse/touch.h"
#include "core/sim/events/prefetch.h"

namespace warpglass::analysis {

/// What an SM's history knows of one line access. Each set of sectors is among those requested, and has
/// the top bit of 16 for each, so that all four are tested with a few scalar instructions.
struct SmTouch {
  uint32_t distance = 0;
  Toucher line = Toucher::nobody;
  bool follows_transient = false;
  uint64_t not_by_warp = 0;
  uint64_t not_by_block = 0;
  uint64_t by_anyone = 0;

  static events::SectorMask mask_of(uint64_t sectors) { return (sectors >> 15) * 0x1000200040008000 >> 60; }

  Touch in_full(events::SectorMask requested) const {
    Touch touch{distance, line, follows_transient};
    touch.add_sectors(Toucher::same_warp, requested & ~mask_of(not_by_warp));
    touch.add_sectors(Toucher::same_block, mask_of(not_by_warp & ~not_by_block));
    touch.add_sectors(Toucher::other_block, mask_of(not_by_block & by_anyone));
    touch.add_sectors(Toucher::nobody, requested & ~mask_of(by_anyone));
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

  std::span<const uint64_t> seated() const { return seated_; }

  /// Takes note of the blocks that now have the slots.
  void set_resident_blocks(std::span<const uint64_t> blocks);

  void prefetch(std::span<const events::LineAccess> accesses) {
    for (const events::LineAccess& access : accesses) events::fetch_ahead(&entries_[home_of(access.line)]);
    // Stamps stay in the host's cache if they are few, or if the SM runs for long.
    if (entries_.size() < kHorizon / 2 || accesses.size() > kShortTurn) return;
    for (const events::LineAccess& access : accesses) recency_.prefetch(find(access.line).stamp());
  }

  /// A warp's name, once for each sector.
  uint64_t name_of(uint32_t slot, uint32_t warp) const { return block_names_[slot] + warp * kEachSector; }

  [[gnu::always_inline]] SmTouch touch(const events::LineAccess& access, uint64_t own) {
    if (recency_.is_full()) [[unlikely]]
      renumber();
    SmTouch touch{.distance = kHorizon};
    Entry* entry = &find(access.line);
    if (entry->line == access.line) [[likely]] {
      touch.distance = recency_.retire(entry->stamp());
      touch.follows_transient = entry->was_transient();
      const uint64_t differences = entry->touchers[entry->latest_sector()] ^ static_cast<WarpId>(own);
      touch.line =
          static_cast<Toucher>((differences != 0 ? 1 : 0) + ((differences & block_bits_) != 0 ? 1 : 0));
    } else {
      entry = &insert(access.line);
      touch.line =
          entry->touchers[entry->latest_sector()] == kNobody ? Toucher::nobody : Toucher::other_block;
    }
    entry->set_latest(recency_.take(), std::countr_zero(uint32_t{access.sectors}), access.is_transient);

    const uint64_t requested = kNameMasks[access.sectors];
    const auto last = std::bit_cast<uint64_t>(entry->touchers);
    const uint64_t differences = (last ^ own) & requested;
    entry->touchers = std::bit_cast<decltype(Entry::touchers)>(last ^ differences);
    // Names have 15 bits, so this sum carries into the top bit of each that is not zero.
    const auto nonzero = [](uint64_t names) { return (names + kEachSector * 0x7FFF) & kEachSector << 15; };
    touch.not_by_warp = nonzero(differences);
    touch.not_by_block = nonzero(differences & block_bits_);
    touch.by_anyone = nonzero(last & requested);
    return touch;
  }

  uint64_t distinct_lines() const { return distinct_lines_; }

 private:
  /// A warp's index, above it its block's slot, and above those the count of blocks that have had the slot.
  using WarpId = uint16_t;
  static constexpr uint32_t kSeatBits = 7;
  static constexpr uint32_t kStampShift = 3;
  static constexpr size_t kShortTurn = 512;
  static constexpr WarpId kNobody = 0;
  static constexpr WarpId kEnded = 1;
  static constexpr events::LineId kEmpty = ~events::LineId{0};
  static constexpr uint64_t kEachSector = 0x0001000100010001;
  static constexpr auto kNameMasks = [] {
    std::array<uint64_t, 1 << kSectorsPerLine> masks{};
    for (uint32_t sectors = 0; sectors < masks.size(); ++sectors)
      masks[sectors] = (sectors * 0x0000200040008001 & kEachSector) * 0xFFFF;
    return masks;
  }();

  struct Entry {
    events::LineId line = kEmpty;
    uint32_t latest = 0;  ///< The last touch's stamp, whether it was transient, and one of its sectors.
    std::array<WarpId, kSectorsPerLine> touchers{};

    Recency::Stamp stamp() const { return latest >> kStampShift; }
    bool was_transient() const { return (latest & kSectorsPerLine) != 0; }
    uint32_t latest_sector() const { return latest % kSectorsPerLine; }
    void set_latest(Recency::Stamp at, uint32_t sector, bool is_transient) {
      latest = at << kStampShift | (is_transient ? kSectorsPerLine : 0) | sector;
    }
  };

  size_t home_of(events::LineId line) const { return line * 0x9E3779B1U >> shift_; }

  /// The line's entry, or the empty one where it would go.
  Entry& find(events::LineId line) {
    size_t at = home_of(line);
    while (entries_[at].line != line && entries_[at].line != kEmpty) at = (at + 1) & (UINT32_MAX >> shift_);
    return entries_[at];
  }

  [[gnu::noinline]] Entry& insert(events::LineId line);
  void name_blocks();
  bool is_resident(WarpId warp) const;
  [[gnu::noinline]] void renumber();
  void make_room();
  void restart_generations();

  uint32_t warp_bits_;
  uint64_t block_bits_;  ///< Those of four names that tell blocks apart.
  std::vector<uint64_t> seated_;
  std::vector<uint32_t> generations_;
  std::vector<uint64_t> block_names_;
  std::vector<Entry> entries_;
  uint64_t shift_;
  Recency recency_;
  boost::unordered_flat_map<uint32_t, uint64_t> distant_;  ///< Touched sectors, by run of 16 lines.
  uint64_t distinct_lines_ = 0;
};

}  // namespace warpglass::analysis
