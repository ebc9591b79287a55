#include "core/analysis/sharing/overlap.h"

#include <algorithm>
#include <array>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxFootprintLines = 4 << 20;  ///< Of all members together.

constexpr uint32_t kRunLines = 16;

using MemberSet = std::array<uint64_t, Overlap::kMaxMembers / 64>;

/// `shared` has a row of `count` cells for each member.
void add_pairs(const MemberSet& set, uint64_t sectors, size_t count, std::span<uint64_t> shared) {
  std::array<uint32_t, Overlap::kMaxMembers> earlier;
  size_t listed = 0;
  for (uint32_t word = 0; word < set.size(); ++word) {
    events::for_each_bit(set[word], [&](uint32_t bit) {
      const uint32_t member = 64 * word + bit;
      for (const uint32_t row : std::span(earlier).first(listed)) shared[row + member] += sectors;
      earlier[listed++] = member * count;
    });
  }
}

}  // namespace

void Overlap::Footprint::settle() {
  for (const auto [line, sectors] : pending_) {
    const uint32_t shift = line % kRunLines * kSectorsPerLine;
    const bool is_full = lines_ == max_lines_;
    const auto run = is_full ? runs_.find(line / kRunLines) : runs_.try_emplace(line / kRunLines).first;
    const bool is_new = run == runs_.end() || (run->second >> shift & 0xF) == 0;
    if (is_full && is_new) {
      is_cut_ = true;
      continue;
    }
    lines_ += is_new ? 1 : 0;
    run->second |= uint64_t{sectors} << shift;
  }
  pending_.clear();
}

Overlap::Overlap(std::vector<uint64_t> members)
    : members_(std::move(members)),
      footprints_(members_.size(), Footprint(kMaxFootprintLines / members_.size())) {}

Overlap::Footprint* Overlap::footprint_of(uint64_t member) {
  if (member > members_.back()) return nullptr;
  const auto found = std::ranges::lower_bound(members_, member);
  return *found == member ? &footprints_[found - members_.begin()] : nullptr;
}

bool Overlap::has_touched(uint64_t member) const {
  const Footprint& footprint = footprints_[std::ranges::lower_bound(members_, member) - members_.begin()];
  return footprint.lines_ != 0 || !footprint.pending_.empty();
}

bool Overlap::is_cut() {
  std::ranges::for_each(footprints_, &Footprint::settle);
  return std::ranges::any_of(footprints_, &Footprint::is_cut_);
}

// Whole rows and tiles are shared by the same members, so sectors are first counted by their set of members.
std::vector<report::SharedSectors> Overlap::pairs() {
  std::ranges::for_each(footprints_, &Footprint::settle);
  struct Use {
    uint32_t run;
    uint8_t member;
    uint64_t sectors;
  };
  std::vector<Use> uses;
  for (size_t member = 0; member < footprints_.size(); ++member) {
    for (const auto& [run, sectors] : footprints_[member].runs_)
      uses.push_back({run, static_cast<uint8_t>(member), sectors});
  }
  boost::sort::spreadsort::integer_sort(
      uses.begin(), uses.end(), [](const Use& use, unsigned bits) { return use.run >> bits; },
      [](const Use& a, const Use& b) { return a.run < b.run; });

  const size_t count = members_.size();
  std::vector<uint64_t> shared(count * count);
  boost::unordered_flat_map<MemberSet, uint64_t> sectors_of_set;
  std::array<MemberSet, size_t{kRunLines} * kSectorsPerLine> sets;
  for (auto first = uses.begin(), last = first; first != uses.end(); first = last) {
    uint64_t touched = 0;
    uint64_t by_several = 0;
    for (; last != uses.end() && last->run == first->run; touched |= last++->sectors)
      by_several |= touched & last->sectors;
    events::for_each_bit(by_several, [&](uint32_t sector) { sets[sector] = {}; });
    for (const Use& use : std::span(first, last)) {
      events::for_each_bit(use.sectors & by_several, [&](uint32_t sector) {
        sets[sector][use.member / 64] |= uint64_t{1} << use.member % 64;
      });
    }
    events::for_each_bit(by_several, [&](uint32_t sector) {
      constexpr int kFewMembers = 6;  // whose pairs cost less than a look-up
      int members = 0;
      for (const uint64_t word : sets[sector]) members += std::popcount(word);
      members <= kFewMembers ? add_pairs(sets[sector], 1, count, shared)
                             : void(++sectors_of_set[sets[sector]]);
    });
  }
  for (const auto& [set, sectors] : sectors_of_set) add_pairs(set, sectors, count, shared);

  std::vector<report::SharedSectors> result;
  for (size_t cell = 0; cell < shared.size(); ++cell) {
    if (shared[cell] != 0) result.push_back({members_[cell / count], members_[cell % count], shared[cell]});
  }
  return result;
}

std::vector<uint64_t> corner_blocks(const Dim3& grid) {
  constexpr uint32_t kMax = Overlap::kMaxMembers;
  Dim3 corner;
  corner[0] = std::min(grid[0], kMax / std::min(grid[1], 16U));
  corner[1] = std::min(grid[1], kMax / corner[0]);
  corner[2] = std::min(grid[2], kMax / (corner[0] * corner[1]));
  std::vector<uint64_t> blocks;
  for (uint64_t index = 0; index < volume(corner); ++index) {
    const auto [x, y, z] = coordinates_of(index, corner);
    blocks.push_back((uint64_t{z} * grid[1] + y) * grid[0] + x);
  }
  return blocks;
}

}  // namespace warpglass::analysis
