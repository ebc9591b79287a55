#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/sim/op.h"

// Follows a warp through a loop that polls global memory, to find out whether it only repeats itself.
namespace warpglass::sim {

/// The values of a polled word at which a lane would do something new.
struct Condition {
  events::Word word;
  uint8_t bytes = 0;
  bool is_signed = false;
  uint8_t outcomes = 0;  ///< Of Comparison::Outcome, when the word is compared with `key`.
  bool claims = false;   ///< The lane would then change the word, and so leave nothing for the next.
  uint64_t key = 0;      ///< Ranked.

  /// Maps the word's values to unsigned ones of the same order.
  uint64_t rank(uint64_t value) const {
    return low_bits(value, 8 * bytes) ^ (is_signed ? uint64_t{1} << (8 * bytes - 1) : 0);
  }
  static uint8_t outcome_of(uint64_t a, uint64_t b) {
    return a < b ? Comparison::less : a == b ? Comparison::equal : Comparison::greater;
  }

  auto operator<=>(const Condition&) const = default;
};

/// One pass through the loop.
struct Iteration {
  struct Visit {
    uint32_t block = 0;
    uint64_t warps = 0;
    uint64_t lanes = 0;
    uint64_t divergent = 0;
  };

  std::vector<events::SyncEvent> polls;  ///< A lane's each. Those of one instruction are together.
  std::vector<Condition> conditions;
  std::vector<Visit> path;
  const Op* first_poll = nullptr;
  events::Cycle paused = 0;  ///< The time in which no poll was awaited.
  uint32_t requests = 0;
  bool is_awaiting = false;
  bool was_interrupted = false;  ///< By other lanes' work, so its time is not known.
  bool has_barrier = false;
  bool has_warp_sync = false;
  bool touches_shared = false;

  void clear();
};

/// Lanes that go round a loop together.
struct Spin {
  LaneMask lanes = 0;  ///< None if it is unused.
  const Op* branch = nullptr;
  uint64_t state = 0;   ///< Hashes at that branch: of the registers that steer the lanes,
  uint64_t pauses = 0;  ///< and of those that only time a back-off.
  uint32_t repeats = 0;
  /// Until a condition of `last` holds, each further iteration will be like it.
  bool is_steady = false;
  double pause = 0;  ///< The mean of Iteration::paused.
  Iteration current;
  Iteration last;
};

/// A warp's spins. Lanes that take a lock one by one and come back for it end up in several, which take
/// turns.
struct Spins {
  std::vector<Spin> all;
  std::optional<events::Cycle> timed_until;  ///< Nothing after work that is not followed.
  /// The latest atomic with which lanes failed to take a word. They will try again when they see it free.
  std::optional<events::SyncEvent> failed_claim;
  LaneMask have_worked = 0;  ///< Since their last poll.
  LaneMask asleep = 0;       ///< While the warp's stall is `polling`.

  Spin* of(LaneMask lanes);
  const Spin* of(LaneMask lanes) const;

  void forget(LaneMask lanes) {
    for (Spin& spin : all) spin.lanes = (spin.lanes & lanes) != 0 ? 0 : spin.lanes;
  }
};

/// Hashes the running lanes' values.
uint64_t hash_registers(const Context& context, std::span<const Operand> registers, uint64_t hash = 0);

/// Call these for the ops that have Loop::is_followed: at the end of a basic block,
void follow_block(Context& context, const Op& last_op);
/// and for each lane of a poll, after it has taken effect.
void follow_poll(Context& context, const Op& op, uint32_t lane, const events::SyncEvent& event);

/// Call it when the warp has just run this poll. If the warp can do nothing new until a condition of one of
/// its spins holds, returns the lanes of those spins.
LaneMask repeating_lanes(const Context& context, const Op& poll);

}  // namespace warpglass::sim
