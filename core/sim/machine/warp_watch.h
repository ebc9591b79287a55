#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <optional>

#include "core/sim/events/sync.h"
#include "core/sim/machine/progress_watch.h"
#include "core/sim/op.h"

namespace warpglass::sim {

/// What one warp has been seen to do while a HangWatch is on.
struct WarpWatch {
  static constexpr size_t kMaxStates = 2048;

  boost::unordered_flat_set<uint64_t> seen;  ///< Hashes of its states and of its writes.
  std::optional<events::SyncEvent> poll;     ///< The last that changed nothing.

  uint64_t written = 0;     ///< A hash of what its writes to global and local memory have changed, all told.
  uint64_t idle_turns = 0;  ///< Of idle loops, since it last went round any other.
  uint64_t longest_idling = 0;

  // In this round.
  uint64_t repeats = 0;
  uint64_t free_at_first = 0;
  bool is_novel = false;
  bool changed_memory = false;
  std::optional<ProgressWatch> progress;  ///< Once the launch has gone on for suspiciously long.

  bool is_full() const { return seen.size() >= kMaxStates; }

  /// True if it is new.
  bool note(uint64_t hash) {
    const bool is_new = is_full() || seen.insert(hash).second;
    is_novel |= is_new;
    return is_new;
  }

  void start_round(uint64_t free_at, bool doubts_progress) {
    if (doubts_progress) progress.emplace();
    repeats = 0;
    free_at_first = free_at;
    is_novel = changed_memory = false;
  }
};

/// Notes the running lanes' state as they go back round a loop. True if the warp has been in it before.
bool check_in(Context& context, const Op& branch);

}  // namespace warpglass::sim
