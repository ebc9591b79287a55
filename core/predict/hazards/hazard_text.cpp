#include "core/predict/hazards/hazard_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/analysis/findings/hazard.h"
#include "core/report/calls.h"
#include "core/report/document/lock_text.h"

namespace warpglass {
namespace {

using report::Rule;
using sim::hazards::Action;
using sim::hazards::Hazard;
using sim::hazards::Party;

constexpr size_t kMaxFindingsPerRule = 4;

struct Wording {
  Rule rule{};
  std::string message;
  std::string advice;
};

constexpr const char* kPollCure =
    "Poll with cuda::atomic_ref and memory_order_acquire, or through a volatile pointer with __threadfence() "
    "after the loop.";

bool is_store(const Party& party) { return party.action == Action::writes || party.action == Action::copies; }

std::string shared_race_cure(const Hazard& hazard) {
  const Party& first = hazard.parties.front();
  const Party& second = hazard.parties.back();
  const char* barrier = hazard.is_within_warp ? "__syncwarp()" : "__syncthreads()";
  if (first.site == second.site && is_store(first) && is_store(second)) {
    return fmt::format(
        "Let one thread store the value, give each thread its own element, or use an atomic. If the stores "
        "are "
        "of different iterations, put {} between them.",
        barrier);
  }
  if (first.site == second.site) {
    return fmt::format(
        "Load into a register, call {0}, store, and call {0} again. If threads update the same element, use "
        "an atomic.",
        barrier);
  }
  const bool has_copy = std::ranges::count(hazard.parties, Action::copies, &Party::action) != 0;
  return fmt::format(
      "Put {} between the two accesses. A loop needs one after the stores, and another between an "
      "iteration's loads and the next one's stores.{}",
      barrier,

      has_copy ? " A wait covers only the thread's own copies, so the barrier has to follow it." : "");
}

Wording shared_race_wording(const Hazard& hazard, const std::string& array) {
  const char* what =
      std::ranges::all_of(hazard.parties, is_store) ? "store different values to" : "conflict on";
  return {
      Rule::race,
      hazard.is_within_warp
          ? fmt::format("Two lanes of a warp {} {} with no __syncwarp() between them. Lanes need not run in "
                        "step, and the compiler may reorder their accesses.",
                        what, array)
          : fmt::format(
                "Two warps {} {} with no barrier between them, so the result depends on which runs first.",
                what, array),
      shared_race_cure(hazard)};
}

Wording wording_of(const Hazard& hazard, const events::LaunchInfo& launch) {
  using enum Hazard::Kind;
  const Party& last = hazard.parties.back();
  const std::string array = last.action == Action::arrives ? "" : "'" + launch.spot_of(last.word).name + "'";
  switch (hazard.kind) {
    case different_barriers:
      return {
          Rule::barrier_mismatch,
          "Threads of one block pass different __syncthreads() calls together. CUDA leaves that undefined, "
          "and neither barrier orders what it was written to.",
          "Move the barrier out of the branch or loop whose condition differs between threads."};
    case different_counts:
      return {
          Rule::barrier_mismatch,
          fmt::format("Warps arrive at barrier {} with different thread counts, so which of them it "
                      "releases depends on their order.",
                      last.barrier),
          "Give every arrival the same count, and use another barrier number for another group of warps."};
    case unwaited_copy:
      return {
          Rule::unwaited_copy,
          fmt::format("{} is read while an asynchronous copy into it may still be in flight. A barrier alone "
                      "does not wait for copies.",
                      array),
          "Commit the copy and wait for its group (__pipeline_wait_prior, cp.async.wait_group) or its "
          "mbarrier. If other threads read the data, call __syncthreads() after the wait."};
    case shared_race: return shared_race_wording(hazard, array);
    case first_unlocked:
    case second_unlocked:
      return {Rule::race,
              fmt::format("A lock guards {}, but the {} of these accesses is made without it.", array,
                          hazard.kind == first_unlocked ? "first" : "second"),
              "Move that access into the critical section, or make every access to the word atomic."};
    case different_locks:
      return {Rule::race,
              fmt::format("Both accesses to {} are in critical sections, but no lock orders them.", array),
              "Guard each element with the same lock everywhere. A thread that holds a lock for others has "
              "to synchronise with them before the release."};
    case unfenced_release:
      return {
          Rule::race,
          fmt::format("{} is written under a lock that is then released with no fence that reaches the next "
                      "holder, who may not see the store.",
                      array),
          "Call __threadfence() between the last store and the release, or release with memory_order_release "
          "at device scope."};
    case unfenced_acquire:
      return {
          Rule::race,
          fmt::format("{} is read under a lock that was acquired with no fence, so L1 may serve a value from "
                      "before the last holder's store.",
                      array),
          "Call __threadfence() after acquiring the lock, or acquire with memory_order_acquire at device "
          "scope."};
    case hoisted_poll:
      return {Rule::stale_poll,
              fmt::format(
                  "The compiler has moved the plain load of {} out of the loop that waits on it. A thread "
                  "that gets there before the write spins for ever.",
                  array),
              kPollCure};
    case hoistable_poll:
      return {Rule::stale_poll,
              fmt::format(
                  "A loop waits on {} with a load that is neither volatile nor atomic, which ptxas may move "
                  "out of the loop. A thread that gets there before the write may spin for ever.",
                  array),
              kPollCure};
    case cached_poll:
      return {
          Rule::stale_poll,
          fmt::format("A loop waits on {} with a load that L1 may serve. Writes from other SMs do not reach "
                      "that L1, so the loop may never see them.",
                      array),
          kPollCure};
    case uninitialised_read: break;
  }
  return {Rule::uninitialised_read,
          fmt::format(
              "A part of {} is read before any thread of the block has written it, and the output depends "
              "on its value. A GPU leaves there what an earlier block did; the model has zeros.",
              array),
          "Initialise that part before a barrier, or keep the reads within what was written."};
}

std::string action_text(const Party& party, const events::LaunchInfo& launch) {
  if (party.action == Action::arrives) {
    return fmt::format(
        "arrives at barrier {}{}", party.barrier,
        party.barrier_threads != 0 ? fmt::format(" for {} threads", party.barrier_threads) : "");
  }
  constexpr std::array kVerbs{"reads", "writes", "atomically writes", "starts a copy into", "polls"};
  const events::LaunchInfo::Spot spot = launch.spot_of(party.word);
  return fmt::format("{} {}", kVerbs[static_cast<size_t>(party.action)],
                     report::word_name(spot.name, spot.offset));
}

}  // namespace

std::vector<report::Finding> findings_of(std::vector<Hazard> hazards, const events::LaunchInfo& launch) {
  // One missing barrier leaves several races, of which a load's between warps explains it best.
  std::ranges::stable_sort(hazards, {}, [](const Hazard& one) {
    return std::pair(one.is_within_warp, std::ranges::all_of(one.parties, is_store));
  });
  std::vector<report::Finding> findings;
  std::map<Rule, std::set<std::set<std::pair<std::string, uint32_t>>>> lines_by_rule;
  for (const Hazard& hazard : hazards) {
    std::vector<report::HazardAccess> accesses;
    std::set<std::pair<std::string, uint32_t>> lines;
    for (const Party& party : hazard.parties) {
      accesses.push_back(
          analysis::hazard_access(launch, party.site, party.thread, action_text(party, launch)));
      const report::Frame shown = report::shown_frame(accesses.back());
      lines.emplace(shown.file, shown.line);
    }
    Wording wording = wording_of(hazard, launch);
    auto& seen = lines_by_rule[wording.rule];
    if (seen.size() == kMaxFindingsPerRule || !seen.insert(lines).second) continue;
    findings.push_back(analysis::hazard_finding(wording.rule, std::move(accesses), std::move(wording.message),
                                                std::move(wording.advice)));
  }
  return findings;
}

}  // namespace warpglass
