#include "core/analysis/reuse/device_history.h"

#include <functional>
#include <limits>
#include <utility>

#include "core/base/errors.h"
#include "core/sim/events/prefetch.h"
#include "core/sim/events/widest.h"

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
  if (recency_.room() == 0) renumber();
  const Recency::Stamp last = std::exchange(entry_of(line).stamp, recency_.next());
  uint32_t distance = 0;
  recency_.touch_all({&distance, 1}, [&](size_t /*touch*/) { return last; }, std::identity{});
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

/// All but the distance.
inline Touch DeviceHistory::touch(const events::L2Access& access, Entry& entry) {
  const auto last = std::bit_cast<uint64_t>(entry.launches);
  const uint64_t differences = last ^ launch_ * kEachSector;
  const uint32_t by_any = nonzero_sectors(last);
  const uint32_t by_this_launch = ~nonzero_sectors(differences) & 0xF;
  entry.launches = std::bit_cast<decltype(entry.launches)>(with_fields(last, access.sectors, launch_));

  const uint32_t warp = access.block * kWarpSize + access.warp;
  const uint32_t apart = std::exchange(entry.warp, warp) ^ warp;
  const uint32_t in_this_launch = (apart != 0 ? 1 : 0) + (apart >= kWarpSize ? 1 : 0);
  const uint32_t before_it = static_cast<uint32_t>(Toucher::earlier_kernel) + (by_any == 0 ? 1 : 0);
  Touch touch{.line = static_cast<Toucher>(by_this_launch != 0 ? in_this_launch : before_it)};
  const uint32_t inherited = access.sectors & by_any & ~by_this_launch;
  touch.add_sectors(Toucher::nobody, access.sectors & ~by_any);
  touch.add_sectors(Toucher::earlier_kernel, inherited);
  events::for_each_bit(inherited, [&](uint32_t sector) {
    inherited_[static_cast<uint16_t>(last >> 16 * sector)] += access.space == events::Space::global ? 1 : 0;
  });
  return touch;
}

std::span<const Touch> DeviceHistory::touch_some(std::span<const events::L2Access> accesses) {
  if (recency_.room() == 0) renumber();
  const size_t count = std::min({accesses.size(), kMaxTogether, size_t{recency_.room()}});
  events::with_widest_instructions([&, count] {
    std::array<Entry*, kMaxTogether> entries;
    for (size_t i = 0; i < count; ++i) events::fetch_ahead(entries[i] = &entry_of(accesses[i].line));
    std::array<Recency::Stamp, kMaxTogether> stamps;
    for (uint32_t i = 0, first = recency_.next(); i < count; ++i) {
      recency_.prefetch(stamps[i] = std::exchange(entries[i]->stamp, first + i));
      touches_[i] = touch(accesses[i], *entries[i]);
    }
    recency_.touch_all(
        std::span(stamps).first(count), [&](size_t i) { return stamps[i]; },
        [this](uint32_t live) { return std::max(live, unstamped_distance_); });
    for (size_t i = 0; i < count; ++i) touches_[i].distance = stamps[i];
  });
  return std::span(touches_).first(count);
}

}  // namespace warpglass::analysis
