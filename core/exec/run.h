#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/exec/value.h"
#include "core/support/dim3.h"
#include "core/trace/launch.h"

// How a launch is to run, and what came of it.
namespace warpglass::exec {

struct Fault {
  uint32_t place = 0;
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
  uint32_t place = 0;
  bool rereads = true;                   ///< Their loop loads something that could end it.
  std::optional<trace::SyncEvent> poll;  ///< Their warp's latest.
};

/// Who waits where, as plain data.
struct Standstill {
  std::vector<Stalled> lanes;
  uint64_t blocks_waiting = 0;  ///< For room in an SM.
  bool memory_changes = false;  ///< Back and forth: a livelock.
  trace::Cycle since = 0;       ///< Every lane that spins has polled since then.
};

struct Outcome {
  enum class Status { completed, fault, hung, undecided };

  Status status = Status::completed;
  std::optional<Fault> fault;
  Standstill standstill;  ///< If it hung or is undecided.
  trace::Cycle cycles = 0;
  std::vector<trace::Issued> issued;  ///< For each place.
  uint64_t skipped_polls = 0;         ///< Requests that sleeping warps did not send.
  std::string output;
};

struct RunOptions {
  uint64_t seed = 0;
  uint64_t step_budget = 0;  ///< Steps with no warp ending, after which the launch is undecided.
  std::stop_token stop;
  std::function<void(uint64_t blocks_ended)> on_progress;
  bool is_timed = true;  ///< If not, the launch only executes: no caches, no events, and no observer.
};

}  // namespace warpglass::exec
