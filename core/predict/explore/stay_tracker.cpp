#include "core/predict/explore/stay_tracker.h"

namespace warpglass::explore {

void StayTracker::hold(events::LineId line, uint32_t partition, events::Cycle since) {
  held_.try_emplace(line, Held{since}).first->second.partitions |= 1U << partition;
}

void StayTracker::add(std::span<const cache::Allocation> allocations) {
  constexpr size_t kMaxStays = 1 << 20;
  for (const cache::Allocation& allocation : allocations) {
    if (stays_.size() >= kMaxStays) stop_at(allocation.time);
    if (allocation.time >= known_until_) return;
    const uint32_t partition = allocation.set / sets_per_partition_;
    const auto evicted = held_.find(allocation.evicted);
    if (evicted != held_.end()) evicted->second.partitions &= ~(1U << partition);
    if (evicted != held_.end() && evicted->second.partitions == 0) {
      if (is_keeping_) keep(evicted->first, {evicted->second.since, allocation.time});
      held_.erase(evicted);
    }
    hold(allocation.line, partition, allocation.time);
  }
}

void StayTracker::keep(events::LineId line, report::Cycles cycles) {
  if (const std::optional<Locator::Spot> spot = locator_.spot_of(line))
    stays_.push_back({cycles, static_cast<uint32_t>(spot->offset / kLineBytes), spot->array});
}

std::vector<report::Stay> StayTracker::finish() {
  for (const auto& [line, held] : held_) keep(line, {held.since, UINT64_MAX});
  return std::move(stays_);
}

}  // namespace warpglass::explore
