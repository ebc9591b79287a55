#pragma once

#include <cstdint>
#include <optional>

#include "core/sim/hazards/lock_checker.h"
#include "core/sim/hazards/shared_checker.h"
#include "core/sim/hazards/weak_polls.h"

namespace warpglass::sim::hazards {

/// A launch, with what its code alone tells.
struct Subject {
  const Grid& grid;
  const Survey& survey;
  const WeakPolls& weak_polls;
};

/// What the blocks of one pass share.
struct Checkers {
  Checkers(const Subject& subject, Data loaded, Budget& allowed)
      : survey(subject.survey),
        is_lockstep(subject.grid.is_lockstep),
        data(loaded),
        budget(allowed),
        shared(subject.grid, survey, suspects, budget),
        polls(subject.weak_polls, survey, volume(subject.grid.launch.block)) {
    if (survey.may_lock) locks.emplace(subject.grid, survey, sections, budget);
  }

  void finish() {
    shared.finish();
    polls.finish(suspects);
    if (locks) locks->finish(suspects);
  }

  const Survey& survey;
  bool is_lockstep;  ///< Any lane then synchronises for its whole warp.
  Data data;
  Budget& budget;
  Suspects suspects;
  Sections sections;
  SharedChecker shared;
  PollChecker polls;
  std::optional<LockChecker> locks;

  bool checks_shared = survey.uses_shared;
  uint32_t time = 0;
  uint64_t signals = 0;        ///< The changes that a waiting thread could see.
  uint64_t output_digest = 0;  ///< Of all that is stored to global memory, if the pass has values.
};

}  // namespace warpglass::sim::hazards
