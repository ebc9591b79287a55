#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/report/report.h"

namespace warpglass::views {

enum class RowsBy { lock, warp, thread };

/// One thread's wait for a signal, or for a lock and its hold on it, packed so that a million can be read for
/// each redraw.
struct LockVisit {
  double requested = 0;
  double acquired = 0;  ///< The timeline's end if it never was, and so is `released`.
  double released = 0;
  uint64_t row_key = 0;  ///< The lock's or the signal's row, the warp's first thread, or the thread.
  uint32_t lock = 0;     ///< In Kernel::locks, or for a signal in Kernel::signal_waits.
  uint32_t index = 0;    ///< In the lock's spans if it was granted, else in its waiters.
  bool is_granted = false;
  bool has_failed = false;
  bool is_stolen = false;
  bool is_signal = false;
};

struct TimelineRow {
  uint64_t key = 0;
  size_t first_visit = 0;
  double cut_from = std::numeric_limits<double>::infinity();  ///< The report lacks its lock's later spans.
};

/// The threads that wait from this time until the next step.
struct WaitStep {
  double time = 0;
  uint32_t waiting = 0;
  uint32_t failing = 0;  ///< Those whose wait has failed attempts.
};

/// A kernel's spans, arranged once for drawing at any zoom. The kernel has locks, and outlives this.
struct Timeline {
  /// Rows of warps or threads may be narrowed to one entry of Kernel::locks.
  Timeline(const report::Kernel& shown, RowsBy rows_by, std::optional<size_t> only_lock = {});

  std::span<const LockVisit> visits_in(size_t first_row, size_t end_row) const;
  uint64_t thread_of(const LockVisit& visit) const;
  std::string row_name(size_t row) const;

  const report::Kernel& kernel;
  RowsBy by;
  double end = 1;                 ///< The launch's, or the last span's if later ones were cut.
  std::vector<LockVisit> visits;  ///< Row by row.
  std::vector<TimelineRow> rows;
  std::vector<WaitStep> steps;  ///< Ascending, from time 0.
  uint32_t max_waiting = 0;
};

}  // namespace warpglass::views
