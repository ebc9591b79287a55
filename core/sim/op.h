#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/ptx/types.h"
#include "core/sim/cache/policy.h"
#include "core/sim/events/events.h"
#include "core/sim/value.h"

namespace warpglass::sim {

class Context;
struct Op;
struct Piece;

/// Runs an op for the current lanes. Returns the warp's next op, or null if the warp has to wait.
using Handler = const Op* (*)(Context&, const Op&);

/// Computes `count` lanes of one result.
struct LaneArguments {
  static constexpr size_t kMaxSources = 4;

  std::array<const uint64_t*, kMaxSources> sources{};
  uint64_t* result = nullptr;
  uint32_t count = 0;
};
using LaneHandler = void (*)(const LaneArguments&);

struct Operand {
  /// A constant's place in Program::constants. A register's number while decoding, then its slot.
  uint32_t index = 0;
  bool is_constant = false;
  uint8_t bits = 64;       ///< 1 for a predicate; 0 for a dependency that holds no value.
  bool negated = false;    ///< A predicate that is read, or written, inverted.
  bool in_callee = false;  ///< A parameter or result in the frame of the function being called.

  bool is_predicate() const { return bits == 1; }
  Operand operator!() const { return {index, is_constant, bits, !negated, in_callee}; }
};

/// Each warp notes when its loads arrive in a few entries that instructions share, as the hardware does.
namespace scoreboard {
inline constexpr uint8_t kShared = 0;
inline constexpr uint8_t kFirstGlobal = 1;
inline constexpr uint8_t kFirstAsync = 8;  ///< From here on, one for each cp.async group in turn.
inline constexpr uint8_t kEntries = 16;
using Mask = uint16_t;
inline constexpr Mask kLoads = (1U << kFirstAsync) - 1;
}  // namespace scoreboard

/// What an op does to memory. Its address is sources[0] plus `offset`.
struct Access {
  int64_t offset = 0;
  uint32_t instruction = 0;
  uint32_t reload_instruction =
      0;  ///< If not 0, it is a loop of loads and compare-and-swaps, and this is the loads' site.
  uint32_t address_bytes = 0;  ///< A bit for each byte of a lane's result that goes into an address.
  ptx::Space space = ptx::Space::generic;
  events::Operation operation = events::Operation::load;
  events::Banking banking = events::Banking::broadcast;
  cache::Policy policy = cache::Policy::normal;
  uint8_t width = 0;        ///< Bytes a lane.
  uint8_t entry = 0;        ///< In the scoreboard.
  bool is_ordered = false;  ///< Atomic or volatile: it takes effect in the one global order.
  bool is_async = false;
  bool may_become_reduction = false;
  bool is_polled = false;       ///< Some loop may wait on this memory, so its values are reported.
  bool steers = false;          ///< It writes memory that decides addresses or branches.
  bool gives_steering = false;  ///< What it reads decides an address or a branch.
  bool is_tight_spin = false;
  bool is_relaid = false;  ///< A what-if may move what it reaches: see changes/changes.h.
};

/// What is known of the loop that a branch closes or can end.
struct Loop {
  /// Where a value from memory can end it: whether it goes on if the branch is taken, and if it is not.
  bool goes_on_if_taken = false;
  bool goes_on_if_not_taken = false;
  bool polls = false;  ///< Another thread is expected to change that value.

  bool goes_back = false;
  bool only_polls = false;  ///< Another thread or a clock can end it, and it touches no other memory.
  bool rereads = false;     ///< It loads something that steers it.
  bool reads_clock = false;
  bool is_idle = false;           ///< It only computes or sleeps, as a delay does.
  bool is_tight_spin = false;     ///< One block that polls one word, and keeps nothing from turn to turn.
  std::vector<Operand> steering;  ///< The live registers that decide what its thread will do.
  std::vector<Operand> ending;    ///< Those of them that bear on when a loop ends.
};

inline constexpr uint32_t kNoOp = ~uint32_t{0};

/// One step of a decoded kernel. A PTX instruction becomes one op or a few.
struct Op {
  enum class Kind : uint8_t {
    compute,  ///< Has no effect but its results, takes no time of its own, and may be sliced away.
    label,    ///< Starts a basic block; kept only where lanes reconverge.
    access,
    effect,  ///< Anything else that the slice keeps and that stays in its block.
    call,
    branch,  ///< Ends a block: to `targets` for its active lanes, and onward for the others.
    leave,   ///< Ends a block: exit, trap, or a function's return.
  };

  /// How the sources hand pointers and loaded values on to the results.
  enum class Carries : uint8_t {
    any,
    none,    ///< No pointer.
    addend,  ///< A pointer from the third source alone.
    copy,
    sum,
    lower_half,
    upper_half,
    both_halves,    ///< The lower halves of two sources, side by side.
    frame_address,  ///< That of the constant offset in the frame of Program::functions[mode].
  };

  Handler run = nullptr;
  Kind kind = Kind::compute;
  bool is_guarded = false;
  bool moves_data = true;    ///< Clear where the slice needs the op's event but not its values.
  bool may_compact = false;  ///< Its result is likely to be regular across lanes.
  scoreboard::Mask waits = 0;
  uint32_t instructions = 0;  ///< The PTX instructions that it accounts for.
  Operand guard;
  std::vector<Operand> sources;
  std::vector<Operand> results;

  Access access;
  void (*move)(Context&, const Op&, const Piece&) = nullptr;  ///< The data of a plain load or store.
  Handler run_in_pieces = nullptr;                            ///< Where that has no route.

  LaneHandler handler = nullptr;
  uint32_t mode = 0;  ///< The handler's own setting.
  ptx::Type type = ptx::Type::b64;

  std::vector<uint32_t> targets;  ///< A branch's ops; a call's entries in Program::functions.
  uint32_t join = kNoOp;          ///< Where the lanes of an indirect call meet again.
  Loop loop;

  uint32_t block = 0;
  uint32_t location = 0;
  uint32_t ptx_line = 0;
  uint64_t live_slots = 0;  ///< The slots that matter to lanes waiting here, folded modulo 64.

  // For the passes over a decoded program.
  uint8_t deciding_sources = 0;  ///< The leading sources, which are needed even when no data moves.
  Carries carries = Carries::any;
  bool has_own_state = false;        ///< Works on a clock or an mbarrier, and not on any memory's contents.
  bool is_scheduling_fence = false;  ///< The compiler moves no load across it.
  bool only_waits = false;           ///< A sleep or a fence.

  bool does_more_than_wait() const { return is_timed() && kind != Kind::branch && !only_waits; }
  bool is_timed() const { return kind > Kind::label; }
  bool ends_block() const { return kind >= Kind::branch; }
  const Op* next() const { return this + 1; }
};

}  // namespace warpglass::sim
