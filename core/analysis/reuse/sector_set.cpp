#include "core/analysis/reuse/sector_set.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace warpglass::analysis {

SectorSet::~SectorSet() {
  for (const std::atomic<Page*>& held : pages_) {
    if (held != nullptr && held != &full_page()) delete held;
  }
}

SectorSet::Page& SectorSet::full_page() {
  static const std::unique_ptr<Page> full = [] {
    auto made = std::make_unique<Page>();
    for (std::atomic<uint64_t>& held : *made) held = ~uint64_t{0};
    return made;
  }();
  return *full;
}

SectorSet::Page& SectorSet::add_page(uint64_t index) {
  auto made = std::make_unique<Page>();
  Page* found = nullptr;
  return pages_[index].compare_exchange_strong(found, made.get()) ? *made.release() : *found;
}

void SectorSet::add_bytes(uint64_t start, uint64_t end) {
  constexpr uint64_t kPageSectors = kPageWords * kWordSectors;
  const uint64_t last = (end - 1) / kSectorBytes;
  for (uint64_t sector = start / kSectorBytes; sector <= last;) {
    if (sector % kPageSectors == 0 && last - sector >= kPageSectors - 1) {
      Page* found = nullptr;
      if (pages_[sector / kPageSectors].compare_exchange_strong(found, &full_page()) ||
          found == &full_page()) {
        sector += kPageSectors;
        continue;
      }
    }
    const uint64_t count = std::min(last + 1 - sector, kWordSectors - sector % kWordSectors);
    add_to_word(sector / kWordSectors, ~uint64_t{0} >> (kWordSectors - count) << sector % kWordSectors);
    sector += count;
  }
}

std::optional<events::LineId> SectorSet::next_line(uint64_t line) const {
  constexpr uint64_t kPageLines = kPageWords * kWordLines;
  while (line < kPages * kPageLines) {
    const uint64_t later = word(line / kWordLines) >> line % kWordLines * kSectorsPerLine;
    if (later != 0) return line + std::countr_zero(later) / kSectorsPerLine;
    const uint64_t unit = page(line / kPageLines) != nullptr ? kWordLines : kPageLines;
    line += unit - line % unit;
  }
  return std::nullopt;
}

SectorSet::Size SectorSet::size_between(uint64_t first_line, uint64_t end_line) const {
  Size size;
  for (auto line = next_line(first_line); line && *line < end_line;) {
    const uint64_t count = std::min(end_line - *line, kWordLines - *line % kWordLines);
    const uint64_t bits = word(*line / kWordLines) >> *line % kWordLines * kSectorsPerLine &
                          ~uint64_t{0} >> (kWordSectors - count * kSectorsPerLine);
    size.sectors += std::popcount(bits);
    size.lines += std::popcount((bits | bits >> 1 | bits >> 2 | bits >> 3) & 0x1111111111111111);
    line = next_line(*line + count);
  }
  return size;
}

bool SectorSet::contains(const SectorSet& other) const {
  for (uint64_t index = 0; index < kPages; ++index) {
    if (other.page(index) == nullptr || page(index) == &full_page()) continue;
    for (uint64_t at = index * kPageWords; at < (index + 1) * kPageWords; ++at) {
      if ((other.word(at) & ~word(at)) != 0) return false;
    }
  }
  return true;
}

}  // namespace warpglass::analysis
