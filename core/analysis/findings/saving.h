#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/report/report.h"

// The one estimate of what following a finding's advice would save.
namespace warpglass::analysis {

/// What the advice takes away from one source line. A rule fills in only what it changes.
struct Relief {
  const report::Line* line = nullptr;  ///< In the kernel's table; null if it was too cheap to be listed.

  double l1_ns = 0;  ///< As in report::Busy.
  double l2_sectors = 0;
  double dram_bytes = 0;
  double atomics = 0;  ///< This and the next two are shares of the line's own.
  /// Of its waits for memory, those that end because an access is gone, or is served by a nearer level.
  double waits = 0;
  double barrier_waits = 0;

  double instructions = 0;  ///< A share of the whole kernel's.
  double idle_time = 0;     ///< A share of the whole run, in which the kernel only waits.
  double more_sms = 1;      ///< The factor by which the SMs at work grow.
  double more_warps = 1;    ///< The same for the warps on each.
};

/// Whether the kernel has a predicted duration, which one that did not complete lacks.
bool is_timed(const report::Kernel& kernel);

/// Its duration without the overhead that every launch has. It must be timed.
double running_ns(const report::Kernel& kernel);

/// Warp cycles, for one reason and for all.
double stall_cycles(const std::optional<report::Stalls>& stalls, std::string_view reason);
double stall_cycles(const std::optional<report::Stalls>& stalls);

/// Takes the reliefs from the demand on each resource and from the stalls, and stops at the resource that
/// bounds the kernel next. 0 for a kernel that is not timed.
double saving_ns(const report::Kernel& kernel, std::span<const Relief> reliefs);

}  // namespace warpglass::analysis
