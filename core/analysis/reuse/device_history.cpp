#include "core/analysis/reuse/device_history.h"

#include <cstring>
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
  if (!directory) directory = std::make_unique<Directory>();
  auto& page = (*directory)[line / kPageLines % kDirectoryPages];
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

/// Leaves the stamps in place of the distances.
inline void DeviceHistory::exchange_entries(std::span<const events::L2Access> accesses,
                                            Displaced& displaced) {
  const uint16_t own_launch = launch_;
  Recency::Stamp stamp = recency_.next();
  for (size_t i = 0; const events::L2Access& access : accesses) {
    Entry& entry = entry_of(access.line);
    const uint32_t warp = access.block * kWarpSize + access.warp;
    const uint32_t sectors = displaced.wanted[i] = access.sectors;
    const auto launches = std::bit_cast<uint64_t>(entry.launches);
    entry.launches = std::bit_cast<decltype(entry.launches)>(with_fields(launches, sectors, own_launch));
    std::memcpy(&displaced.launches[kSectorsPerLine * i], &launches, sizeof launches);
    displaced.warps[i] = std::exchange(entry.warp, warp) ^ warp;
    touches_.distances[i++] = std::exchange(entry.stamp, stamp++);
  }
}

inline void DeviceHistory::find_touchers(const Displaced& displaced) {
  const size_t count = touches_.count;
  // A byte for each sector: its lowest bit if any launch has touched it, and its fifth if this one has.
  std::array<uint8_t, kSectorsPerLine * DeviceTouches::kMax> marks;
  const uint16_t own = launch_;
  for (size_t i = 0; i < kSectorsPerLine * count; ++i)
    marks[i] = (displaced.launches[i] != 0 ? 0x01 : 0) | (displaced.launches[i] == own ? 0x10 : 0);
  uint32_t any_inherited = 0;
  for (size_t i = 0; i < count; ++i) {
    uint32_t bits = 0;
    std::memcpy(&bits, &marks[kSectorsPerLine * i], sizeof bits);
    bits |= bits >> 14;
    bits |= bits >> 7;
    const uint32_t by_any = bits & 0xF;
    const uint32_t by_this_launch = bits >> kSectorsPerLine & 0xF;
    const uint32_t apart = displaced.warps[i];
    const uint32_t in_this_launch = std::min(apart, 1U) + std::min(apart / kWarpSize, 1U);
    const uint32_t before_it = static_cast<uint32_t>(Toucher::nobody) - std::min(by_any, 1U);
    touches_.touchers[i] = by_this_launch != 0 ? in_this_launch : before_it;
    touches_.first_touched[i] = displaced.wanted[i] & ~by_any;
    any_inherited |= touches_.inherited[i] = displaced.wanted[i] & by_any & ~by_this_launch;
  }
  touches_.inherits = any_inherited != 0;
}

const DeviceTouches& DeviceHistory::touch_some(std::span<const events::L2Access> accesses) {
  if (recency_.room() == 0) renumber();
  const size_t count = touches_.count =
      std::min({accesses.size(), DeviceTouches::kMax, size_t{recency_.room()}});
  events::with_widest_instructions([=, this] {
    for (const events::L2Access& access : accesses.first(accesses.data() != expected_ ? count : 0))
      events::fetch_ahead(find(access.line));
    expected_ = accesses.size() > count ? &accesses[count] : nullptr;
    Displaced displaced;
    exchange_entries(accesses.first(count), displaced);
    const auto stamps = std::span(touches_.distances).first(count);
    recency_.prefetch(stamps, std::identity{});
    find_touchers(displaced);
    for (size_t i = 0; touches_.inherits && i < count; ++i) {
      if (accesses[i].space != events::Space::global) continue;
      events::for_each_bit(touches_.inherited[i], [&](uint32_t sector) {
        ++inherited_[displaced.launches[kSectorsPerLine * i + sector]];
      });
    }
    // The next call's entries are fetched meanwhile, and the accesses of the call after that.
    const auto coming = accesses.subspan(count);
    recency_.touch_all(
        stamps,
        [=, this](size_t i) {
          if (i < coming.size()) events::fetch_ahead(find(coming[i].line));
          events::fetch_ahead(coming.data() + count + i);
          return stamps[i];
        },
        [least = unstamped_distance_](uint32_t live) { return std::max(live, least); });
  });
  return touches_;
}

}  // namespace warpglass::analysis
