#include "core/analysis/reuse/sm_history.h"

#include <algorithm>
#include <utility>

#include "core/base/errors.h"

namespace warpglass::analysis {
namespace {

constexpr int kFirstTableBits = 8;
constexpr uint32_t kGenerations = 256;
constexpr uint32_t kRunLines = 16;
constexpr uint64_t kStampsPerEntry = 8;

}  // namespace

SmHistory::SmHistory(uint32_t slots, uint32_t warps_per_block)
    : warp_bits_(std::bit_width(warps_per_block - 1)),
      block_bits_((0x7FFFU >> warp_bits_ << warp_bits_) * kEachSector),
      seated_(slots),
      generations_(slots, 1),
      entries_(1 << kFirstTableBits),
      shift_(32 - kFirstTableBits) {
  name_blocks();
}

void SmHistory::set_resident_blocks(std::span<const uint64_t> blocks) {
  for (size_t slot = 0; slot < blocks.size(); ++slot) {
    if (std::exchange(seated_[slot], blocks[slot]) == blocks[slot]) continue;
    if (++generations_[slot] == kGenerations) restart_generations();
  }
  name_blocks();
}

void SmHistory::name_blocks() {
  block_names_.clear();
  for (uint32_t slot = 0; slot < generations_.size(); ++slot)
    block_names_.push_back((generations_[slot] << kSeatBits | slot << warp_bits_) * kEachSector);
}

bool SmHistory::is_resident(WarpId warp) const {
  return warp > kEnded && uint32_t{warp} >> kSeatBits == generations_[warp % (1U << kSeatBits) >> warp_bits_];
}

void SmHistory::restart_generations() {
  for (Entry& entry : entries_) {
    for (WarpId& warp : entry.touchers) {
      if (warp != kNobody) warp = is_resident(warp) ? (1U << kSeatBits) + warp % (1U << kSeatBits) : kEnded;
    }
  }
  std::ranges::fill(generations_, 1);
}

void SmHistory::renumber() {
  for (Entry& entry : entries_) {
    if (entry.line != kEmpty)
      entry.set_latest(recency_.rank(entry.stamp()), entry.latest_sector(), entry.was_transient());
  }
  constexpr uint64_t kMaxStamps = uint64_t{1} << (32 - kStampShift);
  if (recency_.live() > kMaxStamps / 4)
    throw InputError("the resident blocks of one SM touch more than 16 GiB, which is the limit");
  recency_.restart(recency_.live(), std::min(kStampsPerEntry * entries_.size(), kMaxStamps / 2));
}

// The lines inside the horizon all stay, so a line that is kept beyond it still counts as beyond it.
void SmHistory::make_room() {
  std::vector<Entry> kept;
  std::vector<Recency::Stamp> dropped;
  const auto is_remembered = [&](WarpId warp) { return is_resident(warp); };
  for (const Entry& entry : entries_) {
    if (entry.line == kEmpty) continue;
    if (recency_.live() <= kHorizon || recency_.distance(entry.stamp()) < kHorizon ||
        std::ranges::any_of(entry.touchers, is_remembered)) {
      kept.push_back(entry);
      continue;
    }
    dropped.push_back(entry.stamp());
    uint64_t& run = distant_[entry.line / kRunLines];
    for (uint32_t sector = 0; sector < kSectorsPerLine; ++sector) {
      run |= uint64_t{entry.touchers[sector] != kNobody}
             << (entry.line % kRunLines * kSectorsPerLine + sector);
    }
  }
  for (Recency::Stamp stamp : dropped) recency_.retire(stamp);

  const bool grows = kept.size() > entries_.size() * (entries_.size() < kHorizon ? 3 : 5) / 8;
  shift_ -= grows ? 1 : 0;
  entries_.assign(entries_.size() * (grows ? 2 : 1), {});
  for (const Entry& entry : kept) find(entry.line) = entry;
}

SmHistory::Entry& SmHistory::insert(events::LineId line) {
  // A small table is kept emptier, which makes for fewer probes.
  if (recency_.live() >= entries_.size() * (entries_.size() < kHorizon ? 2 : 3) / 4) make_room();
  Entry& entry = find(line);
  entry.line = line;
  const auto run = distant_.empty() ? distant_.end() : distant_.find(line / kRunLines);
  const uint64_t touched =
      run == distant_.end() ? 0 : run->second >> (line % kRunLines * kSectorsPerLine) & 0xF;
  events::for_each_bit(touched, [&](uint32_t sector) {
    entry.touchers[sector] = kEnded;
    entry.set_latest(0, sector, false);
  });
  distinct_lines_ += touched == 0 ? 1 : 0;
  return entry;
}

}  // namespace warpglass::analysis
