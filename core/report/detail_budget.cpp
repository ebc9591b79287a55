#include "core/report/detail_budget.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/report/activity_tracks.h"
#include "core/report/contention.h"
#include "core/report/derived.h"
#include "core/report/run_time.h"

namespace warpglass::report {
namespace {

size_t detail_bytes(const Sets& sets) {
  size_t counts = sets.accesses.size();
  for (const Heatmap* map : {&sets.by_time, &sets.by_sm}) {
    for (const std::vector<uint64_t>& row : map->accesses) counts += row.size();
  }
  const size_t tables = sets.conflicts && !sets.conflicts->empty() ? 3 : 2;
  return tables * counts * sizeof(uint64_t) + sets.groups.size() * sizeof(SetGroup);
}

size_t detail_bytes(const Activity& activity) {
  const size_t tracks = activity.resident.size() + activity.counters.size() + activity.stalls.size();
  return tracks * columns_of(activity) * sizeof(double) + activity.blocks.size() * sizeof(BlockSpan);
}

size_t detail_bytes(const Kernel& launch) {
  // Spans beyond the usual number were asked for, and must not cost other launches their details.
  constexpr uint64_t kMaxChargedSpans = 12'000;
  size_t bytes = std::min(count_spans(launch).kept, kMaxChargedSpans) * sizeof(LockSpan);
  for (const Signal& signal : signals_of(launch)) bytes += signal.spans.size() * sizeof(SignalSpan);
  if (launch.sets) bytes += detail_bytes(launch.sets->l1) + detail_bytes(launch.sets->l2);
  if (launch.activity) bytes += detail_bytes(*launch.activity);
  if (launch.arrays) {
    for (const ArrayMap& map : *launch.arrays)
      bytes += 3 * map.cells_across() * map.cells_down() * sizeof(uint64_t);
  }
  if (launch.sharing)
    bytes += (launch.sharing->block_pairs.size() + launch.sharing->warp_pairs.size()) * sizeof(SharedSectors);
  return bytes;
}

void cut_details(Kernel& launch) {
  launch.details_cut = true;
  launch.sets.reset();
  launch.arrays.reset();
  launch.activity.reset();
  keep_earliest_spans(launch, 0);
  if (launch.locks) {
    for (Lock& lock : *launch.locks) lock.spans.shrink_to_fit();
  }
  if (launch.signal_waits) {
    for (Signal& signal : *launch.signal_waits) signal.spans_cut += std::exchange(signal.spans, {}).size();
  }
  if (!launch.sharing) return;
  Sharing& sharing = *launch.sharing;
  sharing.pairs_cut |= !sharing.block_pairs.empty() || !sharing.warp_pairs.empty();
  sharing.block_pairs = std::vector<SharedSectors>();
  sharing.warp_pairs = std::vector<SharedSectors>();
}

/// The launches that have details, those that most deserve them first.
std::vector<Kernel*> by_priority(std::vector<Kernel>& launches) {
  struct Extremes {
    const Kernel* first = nullptr;
    const Kernel* costliest = nullptr;
  };
  std::map<std::string_view, Extremes> kernels;
  std::vector<Kernel*> ranked;
  for (Kernel& launch : launches) {
    if (launch.details_cut) continue;
    ranked.push_back(&launch);
    Extremes& kernel = kernels.try_emplace(launch.name, Extremes{&launch, &launch}).first->second;
    if (cost_bytes(launch.counters) > cost_bytes(kernel.costliest->counters)) kernel.costliest = &launch;
  }
  std::ranges::stable_sort(ranked, std::greater{}, [&](const Kernel* launch) {
    const Extremes& kernel = kernels.at(launch->name);
    const bool stands_out = launch == kernel.first || launch == kernel.costliest;
    return std::tuple(launch->status != Status::completed, stands_out,
                      stands_out ? cost_bytes(launch->counters) : 0);
  });
  return ranked;
}

/// Its heatmaps have far more cells than it has accesses.
bool is_tiny(const Kernel& launch) {
  constexpr double kMinBytes = 1 << 20;
  return cost_bytes(launch.counters) < kMinBytes && count_spans(launch).kept == 0;
}

}  // namespace

bool DetailBudget::has_room_for(const Kernel& launch) const {
  const auto found = kernels_.find(launch.name);
  if (found == kernels_.end() || launch.status != Status::completed) return true;
  const Seen& seen = found->second;
  return cost_bytes(launch.counters) > seen.max_bytes ||
         duration_of(launch).value_or(0) > seen.max_duration ||
         (!is_full_ && (seen.tiny_launches < kMaxTinyLaunches || !is_tiny(launch)));
}

void DetailBudget::add(Kernel& launch, std::vector<Kernel>& launches) {
  if (launch.details_cut) cut_details(launch);
  Seen& seen = kernels_[launch.name];
  seen = {std::max(seen.max_bytes, cost_bytes(launch.counters)),
          std::max(seen.max_duration, duration_of(launch).value_or(0)),
          seen.tiny_launches + (is_tiny(launch) ? 1 : 0)};
  bytes_ += detail_bytes(launch);
  if (bytes_ <= max_bytes_) return;
  is_full_ = true;
  // Cutting well below the limit keeps the passes over all launches rare.
  bytes_ = 0;
  for (Kernel* one : by_priority(launches)) {
    const size_t bytes = detail_bytes(*one);
    if (bytes_ + bytes <= max_bytes_ / 4 * 3) {
      bytes_ += bytes;
    } else if (bytes != 0) {
      cut_details(*one);
    }
  }
}

}  // namespace warpglass::report
