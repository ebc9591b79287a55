#include <fmt/core.h>

#include <map>

#include "core/analysis/findings/rules.h"
#include "core/report/document/readable.h"

namespace warpglass::analysis {
namespace {

/// Local arrays share the caches' cells with the spills, so those are divided by their sectors.
Relief relief_without_spills(const Evidence& evidence, uint32_t location, const RequestSums& spills) {
  const double nanoseconds = evidence.l1_ns(spills);
  Relief relief{.line = evidence.line_at(location),
                .l1_ns = nanoseconds,
                .instructions = evidence.share_of_instructions(static_cast<double>(spills.requests))};
  const CellKey key{location, events::Space::local};
  const CacheSums* l1 = evidence.l1.cells.find(key);
  const CacheSums* l2 = evidence.l2.cells.find(key);
  if (l1 != nullptr && l2 != nullptr) {
    const double share = ratio(spills.actual, l1->all_sectors());
    relief.l2_sectors = share * static_cast<double>(l2->all_sectors());
    relief.dram_bytes = share * static_cast<double>(l2->dram_bytes_read + l2->dram_bytes_written);
  }
  // Beside a global load, the line's waits are that load's.
  const bool has_global_load = relief.line != nullptr && relief.line->coalescing;
  relief.waits = has_global_load ? 0 : evidence.share_of_line(location, nanoseconds);
  return relief;
}

}  // namespace

Candidates find_spills(const Evidence& evidence) {
  std::map<uint32_t, RequestSums> by_location;
  RequestSums all;
  for (const auto& [key, sums] : evidence.totals.requests) {
    const events::MemoryInstruction& instruction = evidence.totals.launch.memory_instructions[key.owner];
    if (instruction.form != events::Form::spill) continue;
    by_location[instruction.location] += sums;
    all += sums;
  }
  const auto& occupancy = evidence.kernel.occupancy;
  const std::string message = fmt::format(
      "The kernel needs more than its {} registers per thread, so each warp makes {} local accesses to spill "
      "and reload them.",
      occupancy ? occupancy->registers : 0, report::readable_count(evidence.per_warp(all.requests)));
  Candidates found;
  found.reserve(by_location.size());
  for (const auto& [location, sums] : by_location) {
    found.push_back(
        {.location = location,
         .wasted_bytes = sums.actual * kSectorBytes,
         .message = message,
         .advice = "Allow more registers with __launch_bounds__ or -maxrregcount, or keep fewer values live: "
                   "unroll less, or use a smaller tile per thread.",
         .reliefs = {relief_without_spills(evidence, location, sums)}});
  }
  return found;
}

}  // namespace warpglass::analysis
