#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/sim/decode/frames.h"
#include "core/sim/decode/ir_op.h"
#include "core/sim/decode/ptxas/unrolling.h"
#include "core/sim/program.h"

// The intermediate representation between PTX and the executor, and the passes over it, in their order.
namespace warpglass::sim {

struct Ir {
  struct Block {
    uint32_t first_op = 0;
    uint32_t end_op = 0;
    std::vector<uint32_t> successors;  ///< A branch's targets, then the next block.
    uint32_t post_dominator = kNoOp;   ///< None if that is the function's end.
  };

  Program program;  ///< Without its ops until the passes have finished.
  std::vector<IrOp> ops;
  std::vector<bool> is_temporary;  ///< For each register: whether it lives within one instruction.
  std::vector<bool> is_steering;   ///< Whether it decides an address or a branch.
  std::vector<bool> is_vital;      ///< Whether it decides more than how long its thread pauses.
  std::vector<bool> is_ending;     ///< Whether it affects when a loop ends, in any thread.
  std::vector<BufferSet> constant_buffers;
  std::vector<BufferSet> parameter_buffers;  ///< For each 8 bytes of the kernel's parameters.
  BufferSet library_tables = 0;              ///< libdevice's constant tables, which are not user data.
  std::vector<Block> blocks;
  /// The ops with each function after its first call, so that one sweep follows a value through many calls.
  std::vector<uint32_t> flow_order;
  std::vector<BufferSet> targets;       ///< For each op that accesses memory, what it may reach.
  std::vector<Pointee> frame_pointees;  ///< For each op, where it points in a local frame, if anywhere.
  Frames frame_objects;                 ///< Where the frames' objects start. It holds no stores.

  /// The addresses of the shared loads in loops that were unrolled, by their memory instructions.
  std::map<uint32_t, LinearAddress> unrolled_loads;

  /// For an op, the branches, other than a loop's exits, that choose whether its result or another is used.
  std::multimap<uint32_t, uint32_t> selecting_branches;

  /// Whether addresses in these memories are the user's, and not the compiler's or the math library's.
  bool has_own_addresses(BufferSet memories) const {
    return (memories & ~(origin::kLocal | origin::kParameters | library_tables)) != 0;
  }

  size_t register_count() const { return is_temporary.size(); }
  IrOp& last_op(const Block& block) { return ops[block.end_op - 1]; }
};

/// Turns the kernel, and each function that it calls, into ops on numbered registers.
Ir lower(const ptx::Module& module, const launch::Workload& workload, const launch::BoundLaunch& launch);

/// Finds the basic blocks and their control dependences.
void find_blocks(Ir& ir);

/// Fills in Program::regions.
void find_convergence(Ir& ir);

/// Links the shuffles and votes that lanes on different sides of a branch can execute together.
void pair_collectives(Ir& ir);

/// Replaces copies of a register that is known to hold a constant with copies of the constant.
void forward_constants(Ir& ir);

/// Follows pointers and loaded values through the registers: fills in `targets`, and marks what depends
/// on data.
void trace_values(Ir& ir);

/// Fills in Program::instruction_uses, and the element sizes of the memory instructions.
void describe_instructions(Ir& ir);

/// Marks the loads whose values go into addresses.
void mark_address_sources(Ir& ir);

/// Marks the `or` in which nvcc merges tests such as `x >= 0 && y >= 0`.
void mark_sign_tests(Ir& ir);

/// Decides where a warp waits for its loads.
void place_waits(Ir& ir);

/// Fills in Op::time and Program::block_times, and marks the reductions that no warp waits for.
void time_ops(Ir& ir, const device::Device& device);

/// Fills in `is_steering`, and leaves the memories that steer in Program::needed.
void find_steering(Ir& ir, BufferSet declared_locks);

/// Fills in `is_vital`, which leaves out the clocks, counters and random numbers of a back-off.
void find_vital(Ir& ir);

/// Marks the accesses and the loops through which threads may wait for each other.
void mark_waiting(Ir& ir, BufferSet declared_locks);

/// Fills in BasicBlock::spin, and marks the ops of the loops in which a warp may sleep.
void mark_spins(Ir& ir);

/// Fills in `is_ending`, which also leaves out a counter that only decides when results are written.
void find_ending(Ir& ir);

/// Drops the arithmetic that decides neither the trace nor the contents of `wanted`.
void slice(Ir& ir, BufferSet wanted);

/// Packs the registers into as few slots as their lifetimes allow.
void assign_slots(Ir& ir);

}  // namespace warpglass::sim
