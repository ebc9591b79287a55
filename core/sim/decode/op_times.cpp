#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/sim/decode/ir.h"
#include "core/sim/timing/speeds.h"

// Schedules each basic block as ptxas would for one warp: an instruction starts once its operands are ready,
// and whatever needs a global load is put off until the warp has waited for it.
namespace warpglass::sim {
namespace {

using events::MachineCost;

uint32_t ticks_of(double cycles) {
  return static_cast<uint32_t>(
      std::clamp(std::round(cycles * static_cast<double>(to_ticks(1))), 0.0, double{UINT32_MAX}));
}

bool makes_request(const IrOp& op) {
  return op.kind == Op::Kind::access && !op.access.is_by_tensor_core &&
         op.access.space != ptx::Space::constant && op.access.space != ptx::Space::param;
}

bool loads_slowly(const IrOp& op) { return makes_request(op) && op.access.space != ptx::Space::shared; }

class BlockScheduler {
 public:
  BlockScheduler(const Ir& ir, const device::Device& device)
      : device_(device),
        speeds_(speeds_of(device)),
        results_(ir.register_count()),
        is_loaded_(ir.register_count()) {
    // Asynchronous products hold up no warp here: they queue for the tensor cores as they run.
    speeds_.async_tensor_lanes = HUGE_VAL;
    for (const IrOp& op : ir.ops) {
      for (const Operand result : op.results)
        is_loaded_[result.index] = is_loaded_[result.index] || loads_slowly(op);
    }
  }

  BlockTime schedule(std::span<IrOp> ops) {
    state_ = {.block = state_.block + 1};
    MachineCost all;
    double requests = 0;
    Tick issued = 0;
    for (IrOp& op : ops) {
      all.add(op.cost);
      requests += makes_request(op) ? 1 : 0;
      const Result operands = operands_of(op);
      (operands.needs_load && !op.is_timed() ? state_.put_off : state_.due).add(op.cost);
      if (!op.is_timed()) {
        write_results(op, {operands.ready + latency_of(op.cost), operands.after_load + latency_of(op.cost),
                           operands.needs_load});
        continue;
      }
      // Rounding the running sum keeps fractions of an instruction. A loop has to take some time.
      const Tick until = std::max<Tick>(issued + (op.ends_block() ? 1 : 0),
                                        ticks_of(all.all_instructions() / speeds_.instructions));
      op.time.issue = until - std::exchange(issued, until);
      schedule_timed(op, operands);
    }
    BlockTime time{.issue = issued,
                   .memory = std::llround((all[Pipe::load_store] - requests) *
                                          static_cast<double>(to_ticks(device_.l1.request_cycles)))};
    for (size_t pipe = 0; pipe < kMathPipes; ++pipe)
      time.math[pipe] = ticks_of(speeds_.pipe_cycles(all, Pipe(pipe)));
    for (size_t pipe = 0; pipe < kMathPipes; ++pipe) time.math_pipes |= time.math[pipe] != 0 ? 1U << pipe : 0;
    time.longest_math = std::ranges::max(time.math);
    return time;
  }

 private:
  struct Result {
    double ready = 0;         ///< In cycles from the block's start, but for global loads.
    double after_load = 0;    ///< The cycles that it takes once those have arrived.
    bool needs_load = false;  ///< For which the warp has not waited yet.
    uint32_t block = 0;
    uint32_t waits = 0;  ///< So many had passed when it was written.
  };

  struct State {
    uint32_t block = 0;
    uint32_t waits = 0;
    double now = 0;
    double last_ready = 0;
    double last_fence = 0;  ///< No shared load moves above this.
    double longest_after_load = 0;
    MachineCost due;  ///< Since the last timed op.
    MachineCost put_off;
  };

  Result operands_of(const IrOp& op) const {
    Result all;
    const auto add = [&](Operand source) {
      if (source.is_constant) return;
      const Result& last = results_[source.index];
      const Result one = last.block == state_.block ? last : Result{.needs_load = is_loaded_[source.index]};
      if (!one.needs_load) all.ready = std::max(all.ready, one.ready);
      if (!one.needs_load || one.waits != state_.waits) return;
      all.needs_load = true;
      all.after_load = std::max(all.after_load, one.after_load);
    };
    std::ranges::for_each(op.sources, add);
    if (op.is_guarded) add(op.guard);
    return all;
  }

  void write_results(const IrOp& op, Result result) {
    result.block = state_.block;
    result.waits = state_.waits;
    for (const Operand written : op.results) results_[written.index] = result;
    if (result.needs_load) {
      state_.longest_after_load = std::max(state_.longest_after_load, result.after_load);
    } else {
      state_.last_ready = std::max(state_.last_ready, result.ready);
    }
  }

  void schedule_timed(IrOp& op, const Result& operands) {
    MachineCost before = op.cost;
    before[Pipe::load_store] = makes_request(op) ? 0 : before[Pipe::load_store];
    before[Pipe::control] = 0;
    double start = std::max(state_.now + issue_cycles(std::exchange(state_.due, {})),
                            operands.ready + latency_of(before));
    const bool waits = (op.waits >> scoreboard::kFirstGlobal) != 0;
    double after = 0;
    if (waits || op.ends_block()) {
      after = std::max(issue_cycles(std::exchange(state_.put_off, {})),
                       std::exchange(state_.longest_after_load, 0));
      ++state_.waits;
    }
    if (op.ends_block()) {
      const double branch = std::min(1.0, op.cost[Pipe::control]) * device_.branch_latency;
      (waits ? after : start) += op.kind == Op::Kind::branch ? branch : 0;
      start = std::max(start, state_.last_ready);
    }
    op.time.latency = ticks_of(start - std::exchange(state_.now, start) + (waits ? 0 : after));
    op.time.after_wait = waits ? ticks_of(after) : 0;
    const bool is_shared = op.kind == Op::Kind::access && op.access.space == ptx::Space::shared;
    const bool moves_up =
        is_shared && op.access.operation == events::Operation::load && !op.access.is_ordered;
    if (!moves_up && (is_shared || op.is_scheduling_fence)) state_.last_fence = start;
    const double issued = moves_up ? std::max(state_.last_fence, operands.ready) : start;
    write_results(op, {issued + (is_shared ? device_.shared_latency : 0), 0, loads_slowly(op)});
  }

  /// A warp has only its scheduler's share of a pipe.
  double issue_cycles(const MachineCost& cost) const {
    // Two FP64 lanes serve a whole SM, and so does the load/store unit, at half its rate for one warp.
    constexpr double kMaxInterval = kWarpSize / 2.0;
    double cycles = std::max(cost.all_instructions(), 2 * cost[Pipe::load_store] * device_.l1.request_cycles);
    for (size_t pipe = 0; pipe < kMathPipes; ++pipe) {
      const double shared = speeds_.pipe_cycles(cost, Pipe(pipe));
      const double own = shared * speeds_.instructions;
      cycles = std::max(cycles, Pipe(pipe) == Pipe::tensor
                                    ? own
                                    : std::clamp(kMaxInterval * cost.instructions[pipe], shared, own));
    }
    return cycles;
  }

  /// Of the machine instructions behind one PTX instruction, of which some do not depend on each other.
  double latency_of(const MachineCost& cost) const {
    constexpr double kDependentShare = 2.0 / 3;
    double cycles = 0;
    for (size_t pipe = 0; pipe < events::kPipes; ++pipe) {
      const double count = cost.instructions[pipe];
      cycles += speeds_.latencies[pipe] * (Pipe(pipe) == Pipe::tensor ? std::min(1.0, count) : count);
    }
    const double count = cost.all_instructions();
    return count <= 1 || cost[Pipe::tensor] != 0 ? cycles
                                                 : cycles * (1 + (count - 1) * kDependentShare) / count;
  }

  const device::Device& device_;
  events::Speeds speeds_;
  std::vector<Result> results_;  ///< By register.
  std::vector<bool> is_loaded_;
  State state_;
};

/// An SM does not wait for a reduction. The model must, wherever the kernel could tell that it is late.
void post_reductions(Ir& ir) {
  const auto is_reduction = [](const IrOp& op) {
    return op.access.operation == events::Operation::reduction;
  };
  BufferSet others = 0;
  for (size_t index = 0; index < ir.ops.size(); ++index) {
    if (ir.ops[index].kind == Op::Kind::access && !is_reduction(ir.ops[index])) others |= ir.targets[index];
  }
  for (size_t index = 0; index < ir.ops.size(); ++index) {
    IrOp& op = ir.ops[index];
    op.access.is_posted = is_reduction(op) && (ir.targets[index] & others & origin::kBuffers) == 0;
  }
}

}  // namespace

void time_ops(Ir& ir, const device::Device& device) {
  BlockScheduler scheduler(ir, device);
  for (const Ir::Block& block : ir.blocks) {
    ir.program.block_times.push_back(
        scheduler.schedule(std::span(ir.ops).subspan(block.first_op, block.end_op - block.first_op)));
  }
  post_reductions(ir);
}

}  // namespace warpglass::sim
