#pragma once

#include <vector>

#include "core/sim/census/request_log.h"
#include "core/sim/census/slopes.h"

namespace warpglass::sim {

/// Throws InputError past kMaxSteps.
void check_steps(double steps);

/// Runs the loops of one warp in a few iterations each.
///
/// If the registers changed by constants in the last iteration, it gives them those constants as slopes along
/// a new dimension, and traces one more iteration as a *trial*. If that reproduces the slopes, then by
/// induction it stands for as many iterations as the dimension's extent, and the registers leap past them. A
/// trial may span several iterations, for loops that rotate among buffers.
class LoopFolder {
 public:
  void start_warp();

  /// The running lanes have all taken a back edge. No fold takes `steps` past `max_steps`, except that a loop
  /// with barriers goes up to `max_barriers`, if that is not UINT64_MAX.
  void iterate(Context& context, const Op& branch, Slopes& slopes, uint64_t max_steps, uint64_t max_barriers);
  /// They have all fallen through it.
  void leave(const Context& context, const Op& branch, Slopes& slopes);

  /// Ends the trials that cannot succeed now that these lanes run, or that have logged too much.
  void check(LaneMask running, Slopes& slopes) {
    constexpr size_t kMaxLogged = 1 << 14;
    while (in_trial() && (running & ~loops_[trials_.back().loop].lanes) != 0) abandon(slopes);
    if (requests.size() + counts_.size() > kMaxLogged) abandon_all(slopes);
  }
  void abandon_all(Slopes& slopes) {
    while (in_trial()) abandon(slopes);
  }

  bool in_trial() const { return !trials_.empty(); }

  /// During a trial, a basic block has run and added this to the worker's counts.
  void note_block(uint32_t block, const Worker::BlockCount& added) { counts_.emplace_back(block, added); }

  uint64_t steps = 0;
  uint64_t barriers = 0;
  RequestLog requests;  ///< Of the trials. They are complete when none is left.

 private:
  struct Held {
    Value value;
    Lanes lanes;  ///< If the value is not compact.
    Slope slope;  ///< In a trial.
    DimensionMask unknown = 0;
    int64_t change = 0;
  };

  struct LoopState {
    const Op* branch = nullptr;
    size_t call_depth = 0;
    LaneMask lanes = 0;  ///< Those in the snapshot; 0 if there is none.
    uint32_t failures = 0;
    uint32_t wait = 0;           ///< Iterations until the next look.
    std::vector<Held> snapshot;  ///< Of Loop::live.

    uint32_t period() const;
    void fail();
  };

  struct Trial {
    size_t loop = 0;
    uint32_t dimension = 0;
    size_t first_request = 0;
    size_t first_count = 0;
    uint64_t steps = 0;
    uint64_t barriers = 0;
    size_t groups = 0;
    std::vector<Join> joins;
    std::vector<Frame> calls;  ///< The callers' registers are not compared, so the lanes may not return.
    uint32_t spins = 0;
  };

  size_t loop_of(const Context& context, const Op& branch);
  bool unwind_to(const Context& context, const Op& branch, Slopes& slopes);
  void begin_trial(Context& context, size_t index, Slopes& slopes);
  bool has_repeated(const Context& context, Slopes& slopes) const;
  uint64_t spin(const Context& context, uint64_t more) const;
  void fold(Context& context, Slopes& slopes, uint64_t count);
  void end_trial(Slopes& slopes, uint64_t count);
  void abandon(Slopes& slopes);

  static void take_snapshot(const Context& context, LoopState& loop);
  static std::optional<int64_t> change_since(const Context& context, const Operand& live, const Held& held);

  std::vector<LoopState> loops_;
  std::vector<Trial> trials_;
  std::vector<std::pair<uint32_t, Worker::BlockCount>> counts_;
};

}  // namespace warpglass::sim
