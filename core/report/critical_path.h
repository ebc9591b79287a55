#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/report/report.h"

namespace warpglass::report {

/// The hold whose release ended the wait of `lock.spans[index]`, if it waited.
std::optional<size_t> hold_before(const Lock& lock, size_t index);

/// The chain of waits that leads to the last of a launch's spans: each was ended by the thread before it.
struct CriticalPath {
  /// A lock's holds and handovers, or the time from a write to the poll that saw it. Between these, a thread
  /// on the path is at work.
  struct Stretch {
    uint64_t from = 0;
    uint64_t to = 0;
    size_t index = 0;  ///< In Kernel::locks or Kernel::signal_waits.
    bool is_lock = true;
  };

  std::vector<Stretch> stretches;     ///< In order.
  std::vector<uint64_t> lock_cycles;  ///< Their sum for each of Kernel::locks.
  uint64_t cycles = 0;                ///< Of the launch, or of as much of it as its spans cover.
  bool is_partial = false;
};

/// It has no stretches if no wait delayed the last span, or if there are too many spans to follow.
CriticalPath critical_path(const Kernel& kernel);

}  // namespace warpglass::report
