#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/report/report.h"

// Values that follow from a report's locks.
namespace warpglass::report {

/// Later times would not be exact as the doubles that views draw with.
inline constexpr uint64_t kLastCycle = uint64_t{1} << 53;

inline std::span<const Lock> locks_of(const Kernel& kernel) {
  return kernel.locks ? std::span(*kernel.locks) : std::span<const Lock>();
}
inline std::span<const Signal> signals_of(const Kernel& kernel) {
  return kernel.signal_waits ? std::span(*kernel.signal_waits) : std::span<const Signal>();
}

/// A sum over a lock's acquisitions as their mean; nothing if it was never acquired.
std::optional<double> per_acquisition(const Lock& lock, uint64_t total);

/// The kernel's locks, by failed attempts and then by time waited, the largest first.
std::vector<const Lock*> most_contended(const Kernel& kernel);

/// Over the locks that a kernel's report lists.
struct SpanCounts {
  uint64_t kept = 0;
  uint64_t cut = 0;
  uint64_t waiters_cut = 0;
};

SpanCounts count_spans(const Kernel& kernel);

/// Keeps that many spans, the first to be acquired, and counts the others in their locks' `spans_cut`.
void keep_earliest_spans(Kernel& kernel, uint64_t maximum);

}  // namespace warpglass::report
