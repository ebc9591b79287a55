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
  std::optional<events::SyncEvent> poll;     ///< The latest poll that changed nothing.

  uint64_t written = 0;          ///< A hash of the net effect of its global and local writes.
  uint64_t idle_iterations = 0;  ///< Of idle loops, since the last iteration of any other loop.
  uint64_t max_idle_iterations = 0;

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

/// Records the running lanes' state at a loop's back edge. True if the warp has been in that state before.
bool note_iteration(Context& context, const Op& branch);

}  // namespace warpglass::sim
