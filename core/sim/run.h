#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/dim3.h"
#include "core/sim/events/launch_info.h"
#include "core/sim/fault.h"
#include "core/sim/value.h"

namespace warpglass::cache {
class L2;
}

// The options and the outcome of a launch.
namespace warpglass::sim {

/// Lanes of one warp that had not exited when the launch stopped.
struct Stalled {
  enum class State : uint8_t {
    spinning,
    starved,  ///< In lockstep, waiting behind the lanes that run.
    at_join,
    at_sync,
    at_barrier,
  };

  uint64_t first_thread = 0;  ///< Of the warp, in the grid.
  LaneMask lanes = 0;
  State state = State::spinning;
  uint32_t location = 0;
  bool rereads = true;                    ///< Their loop loads a value that could end it.
  std::optional<events::SyncEvent> poll;  ///< Their warp's latest poll.
};

/// The state of every unfinished lane when a launch stops.
struct Standstill {
  std::vector<Stalled> lanes;
  uint64_t steps = 0;           ///< Since a warp last exited.
  uint64_t blocks_waiting = 0;  ///< Blocks that no SM had a free slot for.
  bool memory_changes = false;  ///< Memory keeps cycling through values: a livelock.
  events::Cycle since = 0;      ///< Every lane that spins has polled since then.
};

/// A launch's progress so far.
struct Tally {
  uint64_t steps = 0;  ///< About one per warp instruction.
  /// The cost of modelling the timed part, in units that depend only on the launch.
  uint64_t work = 0;
  uint64_t blocks_ended = 0;
};

struct Outcome {
  enum class Status { completed, fault, hung, undecided };

  Status status = Status::completed;
  std::optional<Fault> fault;
  Standstill standstill;  ///< If it hung or is undecided.
  events::Cycle cycles = 0;
  Tally tally;
  std::vector<events::Issued> issued;    ///< For each source location.
  uint64_t skipped_polls = 0;            ///< Requests that suspended warps did not send.
  std::set<uint32_t> deciding_defaults;  ///< The buffers whose default zeros decided branches.
  std::string output;
};

enum class Pace : uint8_t { timed, untimed, stop };

/// After this many steps in which no warp exits, a launch has to show progress.
inline constexpr uint64_t kPatience = 200'000'000;

struct RunOptions {
  uint64_t seed = 0;
  /// The launch is undecided after this many steps in which no warp exits; 0 for no limit.
  uint64_t step_budget = 0;
  std::stop_token stop;
  /// Called between epochs, while no event is being observed, to choose how to continue.
  std::function<Pace(const Tally&)> steer;
  bool is_timed = true;  ///< If false, it starts with no caches, latencies or events.
  /// The blocks to run, by position in the dispatch order. If empty, all from `first_dispatch_index` on.
  std::span<const uint64_t> dispatch_indices;
  uint64_t first_dispatch_index = 0;
  cache::L2* l2 = nullptr;  ///< Replaces the device's own L2.
  uint64_t patience = kPatience;
};

}  // namespace warpglass::sim
