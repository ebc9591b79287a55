#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// A set of the sectors of global memory, as a bitmap whose empty and full pages take no space.
class SectorSet {
 public:
  SectorSet() = default;
  SectorSet(const SectorSet&) = delete;
  SectorSet& operator=(const SectorSet&) = delete;
  ~SectorSet();

  // Several threads may add at once.
  void add_line(events::LineId line, events::SectorMask sectors) {
    add_to_word(line / kWordLines, uint64_t{sectors} << line % kWordLines * kSectorsPerLine);
  }
  /// The sectors that hold any of these bytes, of which there must be some.
  void add_bytes(uint64_t start, uint64_t end);

  events::SectorMask sectors_of(events::LineId line) const {
    return word(line / kWordLines) >> line % kWordLines * kSectorsPerLine & 0xF;
  }

  /// The first line from this one on that has a sector.
  std::optional<events::LineId> next_line(uint64_t line) const;

  struct Size {
    uint64_t sectors = 0;
    uint64_t lines = 0;
  };
  Size size_between(uint64_t first_line, uint64_t end_line) const;

  bool contains(const SectorSet& other) const;

 private:
  static constexpr uint64_t kWordSectors = 64;
  static constexpr uint64_t kWordLines = kWordSectors / kSectorsPerLine;
  static constexpr uint64_t kPageWords = 4096;
  static constexpr uint64_t kPages = (uint64_t{1} << 31) / kWordLines / kPageWords;

  using Page = std::array<std::atomic<uint64_t>, kPageWords>;

  static Page& full_page();
  Page& add_page(uint64_t index);

  const Page* page(uint64_t index) const {
    return index < kPages ? pages_[index].load(std::memory_order_acquire) : nullptr;
  }

  uint64_t word(uint64_t index) const {
    const Page* found = page(index / kPageWords);
    return found != nullptr ? (*found)[index % kPageWords].load(std::memory_order_relaxed) : 0;
  }

  void add_to_word(uint64_t index, uint64_t bits) {
    Page* found = pages_[index / kPageWords].load(std::memory_order_acquire);
    auto& held = (found != nullptr ? *found : add_page(index / kPageWords))[index % kPageWords];
    if ((bits & ~held.load(std::memory_order_relaxed)) != 0) held.fetch_or(bits, std::memory_order_relaxed);
  }

  std::vector<std::atomic<Page*>> pages_{kPages};
};

}  // namespace warpglass::analysis
