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
#include "core/sim/value.h"

namespace warpglass::cache {
class L2;
}

// How a launch is to run, and what came of it.
namespace warpglass::sim {

struct Fault {
  uint32_t location = 0;
  Dim3 block{};
  Dim3 thread{};
  std::string what;  ///< Follows the thread's name: "reads 4 bytes at ...".
  std::string buffer;
};

/// Lanes of one warp that were left when their launch stopped.
struct Stalled {
  enum class State : uint8_t {
    spinning,
    starved,  ///< In lock-step, behind the lanes that run.
    at_join,
    at_sync,
    at_barrier,
  };

  uint64_t first_thread = 0;  ///< Of the warp, in the grid.
  LaneMask lanes = 0;
  State state = State::spinning;
  uint32_t location = 0;
  bool rereads = true;                    ///< Their loop loads something that could end it.
  std::optional<events::SyncEvent> poll;  ///< Their warp's latest.
};

/// Who waits where, as plain data.
struct Standstill {
  std::vector<Stalled> lanes;
  uint64_t steps = 0;           ///< Since a warp last ended.
  uint64_t blocks_waiting = 0;  ///< For room in an SM.
  bool memory_changes = false;  ///< Back and forth: a livelock.
  events::Cycle since = 0;      ///< Every lane that spins has polled since then.
};

/// How far a launch has come.
struct Tally {
  uint64_t steps = 0;  ///< About one a warp instruction.
  /// What the timed part has cost to model, in units that depend on the launch alone: see docs/sampling.md.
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
  std::vector<events::Issued> issued;    ///< For each place.
  uint64_t skipped_polls = 0;            ///< Requests that sleeping warps did not send.
  std::set<uint32_t> deciding_defaults;  ///< The buffers whose default zeros decided branches.
  std::string output;
};

enum class Pace : uint8_t { timed, untimed, stop };

/// Steps with no warp ending, after which a launch has to show progress.
inline constexpr uint64_t kPatience = 200'000'000;

struct RunOptions {
  uint64_t seed = 0;
  uint64_t step_budget =
      0;  ///< Steps with no warp ending, after which the launch is undecided; 0 for no limit.
  std::stop_token stop;
  /// Called between epochs, when no event is being observed, to say how to go on.
  std::function<Pace(const Tally&)> steer;
  bool is_timed = true;  ///< If not, it starts out only executing: no caches, no latency and no events.
  /// The turns of the blocks to run, in order; all of them if this is empty, from `first_turn` on.
  std::span<const uint64_t> turns;
  uint64_t first_turn = 0;
  cache::L2* l2 = nullptr;  ///< In place of the device's own.
  uint64_t patience = kPatience;
};

}  // namespace warpglass::sim
