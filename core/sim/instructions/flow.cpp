#include "core/sim/instructions/flow.h"

#include "core/sim/decode/decoder.h"
#include "core/sim/machine/divergence.h"
#include "core/sim/machine/spin.h"

namespace warpglass::sim {
namespace {

Worker::BlockCount& count_block(Context& context, const Op& op) {
  Worker::BlockCount& count = context.worker.block_counts[op.block];
  ++count.warps;
  count.lanes += std::popcount(context.mask);
  if (op.loop.is_followed) [[unlikely]]
    follow_block(context, op);
  return count;
}

/// All of the group's lanes start another iteration of a loop that waits on memory.
const Op* repeat_wait_loop(Context& context, const Op& op, const Op* next) {
  const bool is_waiting = op.loop.polls || ++context.group().spins % kIterationsBeforeYielding == 0;
  return is_waiting ? yield_to_other_lanes(context, next) : next;
}

const Op* run_table_branch(Context& context, const Op& op) {
  Worker::BlockCount& count = count_block(context, op);
  const auto target_of = [&](uint32_t lane) {
    const auto index = static_cast<uint32_t>(context.lane(op.sources[0], lane));
    if (index >= op.targets.size())
      throw KernelFault{Fault::Kind::invalid_operand, &op, lane, "branches past the end of its table"};
    return context.op_at(op.targets[index]);
  };
  count.divergent += scatter(context, op, target_of) ? 1 : 0;
  return context.enter(*context.warp);
}

void decode_branch(Decoder& in) {
  Emitter& out = in.out;
  const uint32_t first_label = out.current->first_label;
  if (in.is("brx")) {
    in.ignore({"idx"});
    in.branch_around_if_guarded();
    if (in.operand(1).kind != ptx::Operand::Kind::label_table || in.operand(1).items.empty())
      in.refuse("it names no table of labels");
    IrOp& op = out.emit(Op::Kind::branch, run_table_branch, {}, {in.source(0, Type::u32)});
    for (const ptx::Operand& label : in.operand(1).items) op.targets.push_back(first_label + label.index);
    return;
  }
  // A function has one return, so that its lanes have reconverged when they come to it.
  const bool returns = in.is("ret");
  if (!returns && in.operand(0).kind != ptx::Operand::Kind::label) in.refuse("its target is not a label");
  const size_t target = returns ? out.current->function->instructions.size() : in.operand(0).index;
  emit_branch(out, first_label + target);
}

}  // namespace

const Op* run_label(Context& context, const Op& op) {
  return context.warp->joins.empty() ? op.next() : arrive_at_label(context, op);
}

const Op* run_end_of_block(Context& context, const Op& op) {
  count_block(context, op);
  return op.next();
}

const Op* run_branch(Context& context, const Op& op) {
  Worker::BlockCount& count = count_block(context, op);
  const Op* target = context.op_at(op.targets[0]);
  const LaneMask taken = context.active;
  const bool repeats_itself =
      op.loop.is_back_edge && !context.sm.watches.empty() && taken != 0 && note_iteration(context, op);
  if (taken == context.mask && repeats_itself && !op.loop.polls) return yield_to_other_lanes(context, target);
  if (taken == context.mask)
    return op.loop.continues_if_taken ? repeat_wait_loop(context, op, target) : target;
  if (taken == 0)
    return op.loop.continues_if_not_taken ? repeat_wait_loop(context, op, op.next()) : op.next();

  ++count.divergent;
  expect_join(context, op);
  const bool taken_first = op.as<BranchOrder>() == BranchOrder::taken_first;
  context.group().pc = taken_first ? op.next() : target;
  split_off(context, taken_first ? taken : context.mask & ~taken, taken_first ? target : op.next());
  return context.enter(*context.warp);
}

const Op* run_exit(Context& context, const Op& op) {
  Worker::BlockCount& count = count_block(context, op);
  if (context.active == 0)
    return op.loop.continues_if_not_taken ? repeat_wait_loop(context, op, op.next()) : op.next();
  count.divergent += context.active != context.mask ? 1 : 0;
  return exit_lanes(context, op.next());
}

const Op* run_return(Context& context, const Op& op) {
  count_block(context, op);
  Group& group = context.group();
  group.pc = group.calls.back().return_to;
  group.calls.pop_back();
  return context.enter(*context.warp);
}

const Op* run_trap(Context& context, const Op& op) {
  count_block(context, op);
  if (context.active == 0) return op.next();
  const auto [kind, text] = op.as<Trap>();
  throw KernelFault{kind, &op, context.first_lane(), context.grid.program.texts[text]};
}

void emit_branch(Emitter& out, uint32_t label) {
  IrOp& op = out.emit(Op::Kind::branch, run_branch, {}, {});
  op.targets = {label};
  op.payload = BranchOrder::fall_through_first;
}

std::optional<Pipe> decode_flow(Decoder& in) {
  Emitter& out = in.out;
  if (in.is("exit") || (in.is("ret") && out.current->function->is_kernel)) {
    out.emit(Op::Kind::leave, run_exit, {}, {});
  } else if (in.is("bra") || in.is("brx") || in.is("ret")) {
    decode_branch(in);
  } else if (in.is("trap") || in.is("brkpt")) {
    const uint32_t text = out.add_text("reaches a '" + in.instruction.opcode + "' instruction");
    out.emit(Op::Kind::leave, run_trap, {}, {}).payload = Trap{Fault::Kind::trap, text};
  } else {
    return std::nullopt;
  }
  in.ignore({"uni"});
  out.start_block();
  return Pipe::control;
}

}  // namespace warpglass::sim
