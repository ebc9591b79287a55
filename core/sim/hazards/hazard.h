#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "core/sim/events/sync.h"

// What the check for hazards finds. docs/internals/hazards.md describes the method.
namespace warpglass::sim::hazards {

enum class Action : uint8_t { reads, writes, updates, copies, polls, arrives };

/// One thread's part in a hazard.
struct Party {
  uint64_t thread = 0;  ///< Its linear index in the grid.
  uint32_t site = 0;
  Action action = Action::reads;
  events::Word word;
  uint32_t barrier = 0;          ///< For an arrival, in place of the word.
  uint32_t barrier_threads = 0;  ///< 0 for the whole block.
};

struct Hazard {
  enum class Kind : uint8_t {
    different_barriers,
    different_counts,  ///< Of threads, for one barrier.
    unwaited_copy,
    shared_race,
    first_unlocked,  ///< A race on global memory in which only the second party holds a lock.
    second_unlocked,
    different_locks,
    unfenced_release,
    unfenced_acquire,
    hoisted_poll,  ///< The loop does not load the word again.
    hoistable_poll,
    cached_poll,
    uninitialised_read,
  };

  Kind kind{};
  std::vector<Party> parties;  ///< One or two, in the order in which they ran.
  bool is_within_warp = false;
};

}  // namespace warpglass::sim::hazards
