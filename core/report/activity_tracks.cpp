#include "core/report/activity_tracks.h"

#include <algorithm>

namespace warpglass::report {

size_t columns_of(const Activity& activity) {
  if (!activity.counters.empty()) return activity.counters.begin()->second.size();
  return activity.resident.empty() ? 0 : activity.resident.front().size();
}

std::span<const double> track_of(const Activity& activity, const std::string& counter) {
  const auto found = activity.counters.find(counter);
  return found != activity.counters.end() ? found->second : std::span<const double>();
}

uint64_t activity_end(const Kernel& kernel) {
  const Activity& activity = *kernel.activity;
  const uint64_t whole = std::max<size_t>(columns_of(activity), 1) * activity.column_width;
  uint64_t end = kernel.model_cycles.value_or(0);
  for (const auto& [block, sm, started, ended] : activity.blocks) end = std::max(end, ended);
  return end > whole - activity.column_width ? std::min(end, whole) : whole;
}

}  // namespace warpglass::report
