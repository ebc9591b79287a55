#include "core/analysis/reuse/device_history.h"

#include <limits>
#include <utility>

#include "core/base/errors.h"

namespace warpglass::analysis {

void DeviceHistory::begin_launch() {
  if (launch_ == std::numeric_limits<uint16_t>::max())
    throw InputError("one prediction holds at most 65,535 launches");
  inherited_.assign(++launch_, 0);
}

DeviceHistory::Entry& DeviceHistory::add_page(events::LineId line) {
  auto& directory = directories_[line / kPageLines / kDirectoryPages];
  directory.resize(kDirectoryPages);
  auto& page = directory[line / kPageLines % kDirectoryPages];
  const events::LineId first = line / kPageLines * kPageLines;
  used_pages_.emplace_back(first, (page = std::make_unique<Page>()).get());
  for (const Footprint& footprint : footprints_) {
    for (uint32_t index = 0; index < kPageLines; ++index) apply(footprint, first + index, (*page)[index]);
  }
  return (*page)[line % kPageLines];
}

void DeviceHistory::renumber() {
  for (const auto& [first, page] : used_pages_) {
    for (Entry& entry : *page) {
      if (entry.stamp != kNoStamp) entry.stamp = recency_.rank(entry.stamp);
    }
  }
  recency_.restart(recency_.live(), uint64_t{4} * kPageLines * used_pages_.size());
}

void DeviceHistory::apply(const Footprint& footprint, events::LineId line, Entry& entry) {
  const events::SectorMask sectors = footprint.sectors->sectors_of(line);
  events::for_each_bit(sectors, [&](uint32_t sector) { entry.launches[sector] = footprint.launch; });
  if (sectors != 0 && entry.stamp != kNoStamp) recency_.retire(std::exchange(entry.stamp, kNoStamp));
}

void DeviceHistory::assume_touched(std::shared_ptr<const SectorSet> footprint) {
  std::erase_if(footprints_, [&](const Footprint& older) { return footprint->contains(*older.sectors); });
  unstamped_distance_ = footprint->size_between(0, UINT32_MAX).lines;
  footprints_.push_back({launch_, std::move(footprint)});
  for (const auto& [first, page] : used_pages_) {
    for (uint32_t index = 0; index < kPageLines; ++index)
      apply(footprints_.back(), first + index, (*page)[index]);
  }
}

void DeviceHistory::assume_latest(events::LineId line) {
  if (recency_.is_full()) renumber();
  Entry& entry = entry_of(line);
  if (entry.stamp != kNoStamp) recency_.retire(entry.stamp);
  entry.stamp = recency_.take();
}

DeviceHistory DeviceHistory::sampled(LineSample sample) const {
  DeviceHistory part;
  part.launch_ = launch_;
  part.unstamped_distance_ = unstamped_distance_ / sample.period;
  for (const Footprint& footprint : footprints_) {
    for (auto line = footprint.sectors->next_line(0); line;
         line = footprint.sectors->next_line(sample.next(*line + 1))) {
      if (sample.has(*line)) part.apply(footprint, *line, part.entry_of(sample.number_of(*line)));
    }
  }
  std::vector<std::pair<Recency::Stamp, events::LineId>> stamped;
  for (const auto& [first, page] : used_pages_) {
    for (uint64_t line = sample.next(first); line < uint64_t{first} + kPageLines; line += sample.period) {
      const Entry& entry = (*page)[line - first];
      part.entry_of(sample.number_of(line)).launches = entry.launches;
      if (entry.stamp != kNoStamp) stamped.emplace_back(entry.stamp, sample.number_of(line));
    }
  }
  std::ranges::sort(stamped);
  for (const auto& [stamp, line] : stamped) part.assume_latest(line);
  return part;
}

Touch DeviceHistory::touch(const events::L2Access& access) {
  if (recency_.is_full()) renumber();
  Entry& entry = entry_of(access.line);
  const uint32_t warp = access.block * kWarpSize + access.warp;
  Touch touch;
  if (const uint16_t latest = entry.latest_launch(); latest != 0) {
    touch.distance = entry.stamp != kNoStamp ? recency_.retire(entry.stamp)
                                             : std::max(recency_.live(), unstamped_distance_);
    touch.line = latest != launch_                 ? Toucher::earlier_kernel
                 : entry.warp == warp              ? Toucher::same_warp
                 : (entry.warp ^ warp) < kWarpSize ? Toucher::same_block
                                                   : Toucher::other_block;
  }
  events::for_each_bit(access.sectors, [&](uint32_t sector) {
    const uint16_t last = std::exchange(entry.launches[sector], launch_);
    if (last == launch_) return;
    touch.add_sectors(last == 0 ? Toucher::nobody : Toucher::earlier_kernel, 1U << sector);
    inherited_[last] += access.space == events::Space::global ? 1 : 0;
  });
  entry.warp = warp;
  entry.stamp = recency_.take();
  return touch;
}

}  // namespace warpglass::analysis
