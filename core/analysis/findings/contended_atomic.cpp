#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/analysis/traffic.h"
#include "core/report/document/readable.h"

namespace warpglass::analysis {
namespace {

constexpr double kMinAtomicShare = 0.10;    ///< Of the kernel's traffic.
constexpr uint64_t kContendedUpdates = 64;  ///< Of one address.

double lanes_per_address(const RequestSums& sums) {
  return ratio(sums.lanes * std::max(sums.worst.width, 4U), sums.used_bytes);
}

std::optional<Candidate> shared_contention(const LineRequests& line) {
  if (!lanes_share_addresses(line)) return std::nullopt;
  return Candidate{
      line.location, line.memory, bytes_of(events::Space::shared, line.sums.actual - line.sums.ideal),
      fmt::format("Atomics on '{}' put {:.3g} lanes of a warp on each address, so they are serialised.",
                  line.memory, lanes_per_address(line.sums)),
      "Combine the lanes' values with shuffles first, or keep several copies of the counters."};
}

std::optional<Candidate> global_contention(const Evidence& evidence, const LineRequests& line) {
  const events::LaunchInfo& launch = evidence.totals.launch;
  const events::SourceLocation& location = launch.locations[line.location];
  const auto& addresses = evidence.kernel.hot_addresses;
  const auto hottest = std::ranges::find_if(addresses, [&](const report::HotAddress& hot) {
    return hot.buffer == line.memory && hot.line == location.line;
  });
  if (hottest == addresses.end() || hottest->updates < kContendedUpdates) return std::nullopt;
  // One update per warp, or one of each word per block, is what the advice would lead to.
  const bool is_aggregated = line.sums.lanes == line.sums.requests ||
                             (!location.data_dependent && hottest->updates <= volume(launch.grid));
  if (is_aggregated) return std::nullopt;
  return Candidate{
      line.location, line.memory, line.sums.lanes * kSectorBytes,
      fmt::format("Of {} atomic updates of '{}', {} go to byte {}. L2 serialises the updates of one address.",
                  report::with_commas(line.sums.lanes), line.memory, report::with_commas(hottest->updates),
                  hottest->offset),
      "Accumulate in each warp or in shared memory first, and update global memory once per block."};
}

/// Shared atomics fall to their ideal wavefronts, and global ones to one update per request.
Relief relief_by_aggregating(const Evidence& evidence, const LineRequests& line) {
  const RequestSums& sums = line.sums;
  Relief relief{.line = evidence.line_at(line.location),
                .l1_ns = evidence.l1_ns(sums) - evidence.ideal_l1_ns(line)};
  if (line.key.space == events::Space::global) {
    relief.atomics = 1 - ratio(sums.requests, sums.lanes);
    relief.l2_sectors = relief.atomics * static_cast<double>(sums.actual);
  }
  return relief;
}

}  // namespace

bool lanes_share_addresses(const LineRequests& atomics) { return lanes_per_address(atomics.sums) >= 2; }

Candidates find_contended_atomic(const Evidence& evidence) {
  Candidates found;
  for (const LineRequests& line : evidence.requests) {
    if (line.operation != events::Operation::atomic) continue;
    std::optional<Candidate> contention =
        line.key.space == events::Space::shared ? shared_contention(line) : global_contention(evidence, line);
    if (!contention || !evidence.may_matter(contention->wasted_bytes, kMinAtomicShare)) continue;
    contention->reliefs = {relief_by_aggregating(evidence, line)};
    found.push_back(*contention);
  }
  return found;
}

}  // namespace warpglass::analysis
