#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <stop_token>

#include "core/sim/events/events.h"

namespace warpglass::whatif {

/// Accesses of one instruction to evenly spaced words, by evenly spaced threads. Runs nest, so that one can
/// stand for a request's lanes in all the iterations of loops and all the blocks of a class.
struct Run {
  /// What leads from one item of a run to the next, and the run that each item is.
  struct Step {
    int64_t words = 0;  ///< Never negative, nor less than the item's own.
    int64_t threads = 0;
    int64_t time = 0;
    int64_t item_count = 1;
    int64_t item_extent = 1;
    const Step* item_step = nullptr;

    auto operator<=>(const Step&) const = default;
  };

  static constexpr uint16_t kAnyBody = 0xFFFF;

  int64_t word = 0;
  int64_t thread = 0;
  int64_t time = 0;  ///< Orders the accesses of one thread. 0 where the order of the bodies is enough.
  int64_t count = 1;
  const Step* step = nullptr;  ///< Null for one access to one word.
  uint32_t instruction = 0;
  uint16_t body = 0;  ///< Which of the fused launches the instruction is from.
  events::Operation operation = events::Operation::load;
  bool is_temporary = false;

  int64_t end() const { return word + (step != nullptr ? (count - 1) * step->words + step->item_extent : 1); }
  bool reads() const { return operation != events::Operation::store; }
  bool writes() const { return operation != events::Operation::load; }
};

/// An access that fusion would change.
struct Conflict {
  Run access;
  /// It reads a temporary that its thread did not write. Otherwise, its word passes from one body to another
  /// in two threads, and nothing would order the two accesses.
  bool lacks_value = false;
};

/// Joins the runs that continue each other, and drops those that cannot change `first_conflict`.
void compact(std::deque<Run>& runs);

/// The conflict at the lowest word from `from` up to `to`. It depends only on the accesses, and not on how
/// they are cut into runs. Reorders the runs. Throws Cancelled.
std::optional<Conflict> first_conflict(std::deque<Run>& runs, int64_t from, int64_t to,
                                       const std::stop_token& stop);

}  // namespace warpglass::whatif
