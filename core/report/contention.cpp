#include "core/report/contention.h"

#include <algorithm>
#include <utility>

namespace warpglass::report {

std::optional<double> per_acquisition(const Lock& lock, uint64_t total) {
  if (lock.acquisitions == 0) return std::nullopt;
  return static_cast<double>(total) / static_cast<double>(lock.acquisitions);
}

std::vector<const Lock*> most_contended(const Kernel& kernel) {
  std::vector<const Lock*> locks;
  if (!kernel.locks) return locks;
  locks.reserve(kernel.locks->size());
  for (const Lock& lock : *kernel.locks) locks.push_back(&lock);
  std::ranges::stable_sort(locks, std::greater(), [](const Lock* lock) {
    return std::pair(lock->failed_attempts, lock->wait_cycles);
  });
  return locks;
}

SpanCounts count_spans(const Kernel& kernel) {
  SpanCounts counts;
  if (!kernel.locks) return counts;
  for (const Lock& lock : *kernel.locks) {
    counts.kept += lock.spans.size();
    counts.cut += lock.spans_cut;
    counts.waiters_cut += lock.waiters_cut;
  }
  return counts;
}

void keep_earliest_spans(Kernel& kernel, uint64_t maximum) {
  if (count_spans(kernel).kept <= maximum) return;
  std::vector<Lock>& locks = *kernel.locks;
  std::vector<std::pair<uint64_t, size_t>> acquisitions;  // each one's time and lock
  for (size_t i = 0; i < locks.size(); ++i) {
    for (const LockSpan& span : locks[i].spans) acquisitions.emplace_back(span.acquired, i);
  }
  const auto first_cut = acquisitions.begin() + static_cast<ptrdiff_t>(maximum);
  std::ranges::nth_element(acquisitions, first_cut);
  for (auto late = first_cut; late != acquisitions.end(); ++late) {
    locks[late->second].spans.pop_back();
    ++locks[late->second].spans_cut;
  }
}

}  // namespace warpglass::report
