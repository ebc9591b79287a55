#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "core/device/device.h"
#include "core/sim/cache/l1.h"
#include "core/sim/events/event_list.h"
#include "core/sim/events/fetch_queue.h"
#include "core/sim/fault.h"
#include "core/sim/machine/access_cache.h"
#include "core/sim/machine/memory.h"
#include "core/sim/machine/patterns.h"
#include "core/sim/machine/shapes.h"
#include "core/sim/machine/warp.h"
#include "core/sim/machine/warp_watch.h"
#include "core/sim/program.h"
#include "core/sim/timing/ready_queue.h"
#include "core/sim/timing/sm_clock.h"

namespace warpglass::sim {

class RelaidShapes;
class Tracer;

/// What all SMs share during a launch. Only ops in the global order may change what it points to.
struct Grid {
  const Program& program;
  const launch::BoundLaunch& launch;
  const device::Device& device;
  Memory& memory;
  std::string& output;
  std::vector<events::SyncEvent>& sync_events;  ///< Of this epoch, in the global order.
  uint64_t seed = 0;
  bool is_lockstep = false;
  events::BarrierWatcher on_barrier;
};

/// One host thread's caches, counts and events. They affect results only through sums.
struct Worker {
  struct BlockCount {
    uint64_t warps = 0;
    uint64_t lanes = 0;
    uint64_t divergent = 0;
    /// For the memory instruction of a tcgen05.mma, whose shape is an operand: see events::MachineCost.
    uint64_t async_tensor_work = 0;
    uint64_t tensor_flops = 0;

    void add(BlockCount more, uint64_t times) {
      warps += times * more.warps;
      lanes += times * more.lanes;
      divergent += times * more.divergent;
      async_tensor_work += times * more.async_tensor_work;
      tensor_flops += times * more.tensor_flops;
    }
  };

  explicit Worker(const Program& program)
      : allowances(program.ops.size(), Patterns::kAllowance),
        block_counts(program.blocks.size() + program.memory_instructions.size()) {}

  /// No event or piece may still point at a shape.
  void recycle() {
    if (shapes.recycle()) access_cache.forget();
  }

  AccessCache access_cache;
  Patterns patterns;
  Shapes shapes;
  std::shared_ptr<RelaidShapes> relaid;  ///< Made on first use.
  std::vector<uint16_t> allowances;      ///< For each op.
  /// For each basic block. Then for each memory instruction, its constant loads as `warps` and their distinct
  /// addresses as `lanes`, so that a census multiplies those too.
  std::vector<BlockCount> block_counts;
  std::set<uint32_t> deciding_defaults;        ///< As in Outcome.
  const events::Observer* observer = nullptr;  ///< Of those events, in a timed run.
  events::FetchQueue next_turn;
  events::EventList<events::Request> requests;
  events::EventList<events::LineAccess> lines;
};

/// An op that waits to run in the global order.
struct Deferred {
  Warp* warp = nullptr;
  const Op* op = nullptr;
  LaneMask active = 0;
};

/// One lane's part of a posted reduction. It takes effect at the epoch's end, before the deferred ops.
struct Posted {
  void (*apply)(const Posted&) = nullptr;
  const Op* op = nullptr;
  Region* region = nullptr;
  uint64_t offset = 0;
  uint64_t operand = 0;
};

/// The parts of an SM that instructions use.
struct SmUnits {
  cache::L1 l1;
  uint32_t index = 0;
  SmClock clock;
  bool is_timed = true;            ///< If not, memory takes no time and there are no events.
  size_t max_updates = 0;          ///< While `updates` has fewer, it may post reductions.
  bool is_isolated = false;        ///< Even its atomics stay in `stores`, which is never committed.
  events::Cycle bulk_read_at = 0;  ///< When bulk stores have read all their sources.
  uint16_t opened_slots = 0;  ///< A bit for each of the first registers whose lanes any warp has written.
  ReadyQueue ready;
  StoreBuffer stores;
  DefinednessBuffer definedness;
  std::vector<Deferred> deferred;
  std::vector<Posted> posted;
  std::vector<events::Update> updates;
  std::vector<events::SyncEvent> sync_events;  ///< Those outside the global order.
  std::vector<WarpWatch> watches;              ///< For each warp, while a HangWatch is on.

  void schedule(const Warp& warp, Tick time) { ready.push(std::max(time, warp.free_at), warp.number); }

  void start(Warp& warp, Tick time) {
    warp.stall = Stall::none;
    warp.free_at = time;
    schedule(warp, time);
  }

  /// Ends a wait at `op`.
  void wake(Warp& warp, Tick time, const Op& op, events::Wait wait) {
    if (is_timed) clock.wait_until(time, warp.free_at, op.location, wait);
    start(warp, std::max(time, warp.free_at));
  }
};

/// Thrown by an op to end the launch with a Fault.
struct KernelFault {
  Fault::Kind kind = Fault::Kind::trap;
  const Op* op = nullptr;
  uint32_t lane = 0;
  std::string what;  ///< Follows the thread's name: "reads 4 bytes at ...".
  std::string buffer;
};

inline Fault describe_fault(const KernelFault& fault, const Warp& warp, const Dim3& block_size) {
  const Dim3 thread = coordinates_of(warp.index * kWarpSize + fault.lane, block_size);
  return {fault.kind, fault.op->location, warp.block->coordinates, thread, fault.what, fault.buffer};
}

/// The lanes that are running, their registers, and the machine around them.
class Context {
 public:
  Context(const Grid& running, SmUnits& units, Worker& host)
      : grid(running), sm(units), worker(host), ops_(running.program.ops.data()) {
    banks_[1] = running.program.constants.data();
  }

  /// Switches to the warp's last group, and returns its next op.
  const Op* enter(Warp& entered);

  const Op* op_at(uint32_t index) const { return ops_ + index; }
  Group& group() const { return warp->groups.back(); }
  uint32_t first_lane() const { return std::countr_zero(active); }
  uint16_t& allowance(const Op& op) const { return worker.allowances[&op - ops_]; }

  Value value(const Operand& operand) const { return banks_[operand.is_constant ? 1 : 0][operand.index]; }

  LaneMask predicate(const Operand& operand) const {
    return static_cast<LaneMask>(value(operand).base) ^ (operand.negated ? kAllLanes : 0);
  }

  uint64_t lane(const Operand& operand, uint32_t index) const {
    if (operand.is_predicate()) return predicate(operand) >> index & 1;
    const Value held = value(operand);
    if (!held.is_compact()) return own_lanes(operand)[index];
    return held.base + (held.is_uniform() ? 0 : held.pattern->offsets[index]);
  }

  /// Every lane of an operand, in its own storage or in `scratch`. A predicate gives zeros and ones.
  const Lanes& lanes(Operand operand, Lanes& scratch) const;

  /// A register's place in Warp::registers.
  size_t slot_of(const Operand& operand) const { return size_t{first_slot_} + operand.index; }
  /// For a register that is not compact.
  const Lanes& own_lanes(const Operand& operand) const { return warp->lanes[slot_of(operand)]; }

  /// Whether no lane outside `active` will read what the register holds now.
  bool may_overwrite(const Operand& operand) const {
    if (active == warp->live) [[likely]]
      return true;
    return active == mask && !operand.in_callee && (others_slots_ >> operand.index % 64 & 1) == 0;
  }

  // Each of these writes the active lanes.
  void set(const Operand& operand, Value written) {
    if (may_overwrite(operand)) [[likely]] {
      registers_[operand.index] = written;
    } else {
      merge(operand, written);
    }
  }

  void set_predicate(const Operand& operand, LaneMask written) {
    Value& stored = registers_[operand.index];
    written ^= operand.negated ? kAllLanes : 0;
    // Inactive lanes may hold a number in this slot. It moves to per-lane storage, since the bits need the
    // base.
    const bool is_shared = !may_overwrite(operand);
    if (is_shared) open(operand);
    stored = {(written & active) | (static_cast<LaneMask>(stored.base) & ~active),
              is_shared ? &kOwnLanes : nullptr};
  }

  void set_lanes(Operand operand, const Lanes& written, const Op& op);

  /// The register's lanes, for the caller to write the active ones.
  Lanes& open(Operand operand);

  /// Stops the warp until the epoch's end, when the op runs again with `in_global_order` set.
  const Op* defer(const Op& op);

  /// Throws InputError for something that turns out to be unsupported only when it runs.
  [[noreturn]] void refuse(const Op& op, const std::string& why) const;

  const Grid& grid;
  SmUnits& sm;
  Worker& worker;
  Warp* warp = nullptr;
  LaneMask mask = 0;    ///< The group's lanes.
  LaneMask active = 0;  ///< Those that the op's guard lets through.
  bool in_global_order = false;
  Tracer* tracer = nullptr;  ///< In a census, it takes the requests.

 private:
  Lanes& lanes_to_write(Operand operand);
  void merge(Operand operand, Value written);

  const Op* ops_;
  std::array<const Value*, 2> banks_{};  ///< Registers, then constants.
  Value* registers_ = nullptr;
  uint32_t first_slot_ = 0;
  uint64_t others_slots_ = 0;
};

}  // namespace warpglass::sim
