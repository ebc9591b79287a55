#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/report/derived.h"

namespace warpglass::analysis {
namespace {

constexpr double kMinIdleShare = 0.25;  ///< Of the kernel's lane slots.

/// Fuller warps issue fewer instructions, and lines that ran with idle lanes wait for fewer requests.
std::vector<Relief> reliefs_by_converging(const Evidence& evidence, double share) {
  std::vector<Relief> reliefs{{.instructions = share}};
  for (const report::Line& line : evidence.kernel.lines) {
    const double lanes = report::value_of(line.counters, report::counter::kActiveLanes).value_or(kWarpSize);
    reliefs.push_back({.line = &line, .waits = std::min(share, 1 - lanes / kWarpSize)});
  }
  return reliefs;
}

}  // namespace

Candidates find_divergence(const Evidence& evidence) {
  const Totals& totals = evidence.totals;
  uint64_t lane_slots = 0;
  events::Issued all;
  for (const events::Issued& issued : totals.issued) {
    lane_slots += issued.thread_instructions + issued.idle_lanes;
    all.thread_instructions += issued.thread_instructions;
    all.warp_instructions += issued.warp_instructions;
  }
  Candidates found;
  for (uint32_t location = 0; location < totals.issued.size(); ++location) {
    const events::Issued& issued = totals.issued[location];
    if (ratio(issued.idle_lanes, lane_slots) < kMinIdleShare) continue;
    const uint64_t idle_warps = issued.idle_lanes / kWarpSize;
    const double lanes_if_converged = ratio(all.thread_instructions, all.warp_instructions - idle_warps);
    found.push_back(
        {.location = location,
         .wasted_bytes = idle_warps * kSectorBytes,
         .message = fmt::format(
             "Warps diverge at {:.0f}% of the branches here, which leaves {:.0f}% of the kernel's "
             "lane slots idle.",
             100 * ratio(issued.divergent_branches, issued.branches),
             100 * ratio(issued.idle_lanes, lane_slots)),
         .advice =
             "Group the work so that a warp's lanes take the same path and the same number of iterations.",
         .gain = report::Gain{report::counter::kActiveLanes,
                              ratio(all.thread_instructions, all.warp_instructions),
                              std::min<double>(lanes_if_converged, kWarpSize)}});
    found.back().reliefs = reliefs_by_converging(evidence, ratio(idle_warps, all.warp_instructions));
    if (evidence.facts == nullptr) continue;
    if (const auto tags = evidence.facts->tag_buffer(evidence.kernel, totals.launch.locations[location]))
      found.back().what_if = "reorder:" + *tags;
  }
  return found;
}

}  // namespace warpglass::analysis
