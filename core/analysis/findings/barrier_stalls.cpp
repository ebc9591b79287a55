#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"

namespace warpglass::analysis {
namespace {

constexpr double kMinRounds = 3;      ///< Of the barrier, per warp.
constexpr double kMaxWorking = 0.25;  ///< Of the threads that arrive.

/// The shared-memory accesses of the lines that lead up to a barrier.
struct Round {
  RequestSums loads;
  RequestSums stores;
  std::string array;
  std::vector<uint32_t> locations;
};

Round round_before(const Evidence& evidence, const report::Line& barrier, uint32_t previous_barrier) {
  Round round;
  for (const LineRequests& line : evidence.requests) {
    const events::SourceLocation& location = evidence.totals.launch.locations[line.location];
    if (line.key.space != events::Space::shared || location.file != barrier.file ||
        location.line <= previous_barrier || location.line > barrier.line)
      continue;
    if (line.operation == events::Operation::load) round.loads += line.sums;
    if (line.operation != events::Operation::store) continue;
    round.stores += line.sums;
    round.array = line.memory;
    round.locations.push_back(line.location);
  }
  return round;
}

/// Each round of a tree combines a few values into one, on ever fewer threads.
bool is_tree(const Round& round, uint64_t arrivals) {
  const uint64_t stored = round.stores.lanes;
  return stored != 0 && stored < round.stores.requests * kWarpSize &&
         ratio(stored, arrivals) <= kMaxWorking && round.loads.lanes >= stored &&
         round.loads.lanes <= 4 * stored;
}

}  // namespace

Candidates find_barrier_stalls(const Evidence& evidence) {
  Candidates found;
  const report::Line* previous = nullptr;
  for (const report::Line& line : evidence.kernel.lines) {
    const events::Issued* barrier = evidence.barrier_at(line);
    if (barrier == nullptr) continue;
    const Round round =
        round_before(evidence, line, previous != nullptr && previous->file == line.file ? previous->line : 0);
    previous = &line;
    const events::Issued& issued = *barrier;
    const double rounds = evidence.per_warp(issued.warp_instructions);
    if (rounds < kMinRounds || !is_tree(round, issued.thread_instructions)) continue;
    const double removed =
        1 - 2 / rounds;  // shuffles leave one barrier before the last warp's turn, and one after
    Candidate& one = found.emplace_back(Candidate{
        .location = evidence.location_of(line.file, line.line).value_or(0),
        .memory = round.array,
        .message = fmt::format("The block waits at this barrier in every round of a reduction in '{}', "
                               "though most of its threads have nothing to combine.",
                               round.array),
        .advice =
            "Reduce within each warp with shuffles, and pass only one value per warp through shared memory.",
        // Besides the barrier, an idle warp executes a comparison and a branch in each round.
        .reliefs = {{.line = &line,
                     .barrier_waits = removed,
                     .instructions = evidence.share_of_instructions(
                         3 * removed * static_cast<double>(issued.warp_instructions))}}});
    for (const uint32_t working : round.locations)
      one.reliefs.push_back({.line = evidence.line_at(working), .waits = removed});
  }
  return found;
}

}  // namespace warpglass::analysis
