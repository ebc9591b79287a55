#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"

namespace warpglass::analysis {
namespace {

constexpr uint32_t kVectorBytes = 16;
constexpr uint32_t kMaxNarrowBytes = 4;
constexpr double kMaxExcess = 1.25;  ///< Times the ideal sectors.
/// Compilers already overlap some of a thread's narrow loads.
constexpr double kWaitsSaved = 0.5;

/// Only neighbouring elements can be joined. Where L1 has them already, the fix is to reuse them.
bool streams_narrow_elements(const Evidence& evidence, const LineRequests& line) {
  const RequestSums& sums = line.sums;
  const CacheSums* l1 = evidence.l1.cells.find({line.location, line.key.space, line.key.buffer});
  const uint32_t width = sums.worst.width;
  return line.key.space == events::Space::global && line.operation != events::Operation::atomic &&
         width != 0 && width <= kMaxNarrowBytes && ratio(sums.actual, sums.ideal) <= kMaxExcess &&
         sums.used_bytes == sums.lanes * width &&
         !evidence.totals.launch.locations[line.location].data_dependent && l1 != nullptr &&
         2 * l1->touched_by(Toucher::same_block) < l1->all_sectors();
}

/// Accesses can be joined only between two barriers. Those outside a loop are all in flight at once already.
bool has_enough_to_join(const Evidence& evidence, const LineRequests& line) {
  double rounds = 1;
  for (const report::Line& other : evidence.kernel.lines) {
    if (const events::Issued* barrier = evidence.barrier_at(other))
      rounds = std::max(rounds, evidence.per_warp(barrier->warp_instructions));
  }
  const double requests = evidence.per_warp(line.sums.requests);
  return requests >= 2 * line.instructions && requests * line.sums.worst.width >= kVectorBytes * rounds;
}

}  // namespace

Candidates find_narrow_accesses(const Evidence& evidence) {
  Candidates found;
  for (const LineRequests& line : evidence.requests) {
    if (!streams_narrow_elements(evidence, line) || !has_enough_to_join(evidence, line)) continue;
    const RequestSums& sums = line.sums;
    const bool is_load = line.operation == events::Operation::load;
    const double joined_share = 1 - ratio(sums.worst.width, kVectorBytes);
    const double own = evidence.share_of_line(line.location, evidence.l1_ns(sums));
    found.push_back(
        {.location = line.location,
         .memory = line.memory,
         .message = fmt::format("Each warp makes {:.0f} {} '{}' of {} bytes per lane.",
                                evidence.per_warp(sums.requests), is_load ? "loads from" : "stores to",
                                line.memory, sums.worst.width),
         .advice = "Move 16 bytes per lane, with float4 or a similar type, so that fewer instructions keep "
                   "more bytes in flight.",
         .reliefs = {{.line = evidence.line_at(line.location),
                      .l1_ns = evidence.l1_ns(sums) -
                               evidence.l1_ns(sums.requests * sums.worst.width / kVectorBytes, sums.passes),
                      .waits = is_load ? kWaitsSaved * own : 0,
                      .instructions = evidence.share_of_instructions(joined_share *
                                                                     static_cast<double>(sums.requests))}}});
  }
  return found;
}

}  // namespace warpglass::analysis
