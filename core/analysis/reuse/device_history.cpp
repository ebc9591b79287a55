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
  used_pages_.push_back((page = std::make_unique<Page>()).get());
  return (*page)[line % kPageLines];
}

void DeviceHistory::renumber() {
  for (Page* page : used_pages_) {
    for (Entry& entry : *page) {
      if (entry.latest_launch() != 0) entry.stamp = recency_.rank(entry.stamp);
    }
  }
  recency_.restart(recency_.live(), uint64_t{4} * kPageLines * used_pages_.size());
}

void DeviceHistory::assume_touched(events::LineId first, uint32_t count) {
  for (events::LineId line = first; line != first + count; ++line) {
    if (recency_.is_full()) renumber();
    Entry& entry = entry_of(line);
    if (entry.latest_launch() != 0) recency_.retire(entry.stamp);
    entry.launches.fill(launch_);
    entry.stamp = recency_.take();
  }
}

Touch DeviceHistory::touch(const events::L2Access& access) {
  if (recency_.is_full()) renumber();
  Entry& entry = entry_of(access.line);
  const uint32_t warp = access.block * kWarpSize + access.warp;
  Touch touch;
  if (const uint16_t latest = entry.latest_launch(); latest != 0) {
    touch.distance = recency_.retire(entry.stamp);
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
