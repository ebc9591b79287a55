#include <algorithm>
#include <utility>
#include <vector>

#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

bool gives_steering(const Ir& ir, const IrOp& op) {
  return std::ranges::any_of(op.results,
                             [&](Operand result) -> bool { return ir.is_steering[result.index]; });
}

bool is_memory_access(const IrOp& op) { return op.kind == Op::Kind::access && !op.has_own_state; }

void mark_accesses(Ir& ir, BufferSet declared_locks) {
  auto& ops = ir.ops;
  BufferSet polled = declared_locks;
  for (size_t index = 0; index < ops.size(); ++index) {
    if (ops[index].access.is_ordered && gives_steering(ir, ops[index])) polled |= ir.targets[index];
  }
  for (size_t index = 0; index < ops.size(); ++index) {
    Access& access = ops[index].access;
    if (!is_memory_access(ops[index])) continue;
    const bool is_load = access.operation == events::Operation::load;
    access.is_polled = (ir.targets[index] & polled) != 0 &&
                       (!is_load || (access.is_ordered && gives_steering(ir, ops[index])));
    access.gives_steering = gives_steering(ir, ops[index]);
    access.steers = !is_load && (ir.targets[index] & ir.program.needed) != 0;
  }
}

}  // namespace

void mark_waiting(Ir& ir, BufferSet declared_locks) {
  mark_accesses(ir, declared_locks);
  auto& ops = ir.ops;
  // Prefix sums, so that the count over a loop's ops is one subtraction.
  std::vector<uint32_t> loads{0};
  std::vector<uint32_t> clocks{0};
  std::vector<uint32_t> vital_clocks{0};
  std::vector<uint32_t> calls{0};
  std::vector<uint32_t> actions{0};
  std::vector<uint32_t> polled_exits{0};
  std::vector<uint32_t> other_accesses{0};
  for (const IrOp& op : ops) {
    const bool steers = gives_steering(ir, op);
    loads.push_back(loads.back() + (steers && op.kind == Op::Kind::access ? 1 : 0));
    const bool is_clock = steers && op.has_own_state && !op.is_timed();
    clocks.push_back(clocks.back() + (is_clock ? 1 : 0));
    vital_clocks.push_back(vital_clocks.back() + (is_clock && ir.is_vital[op.results[0].index] ? 1 : 0));
    actions.push_back(actions.back() + (op.does_more_than_wait() && op.kind != Op::Kind::leave ? 1 : 0));
    const bool is_exit = op.loop.continues_if_taken != op.loop.continues_if_not_taken;
    polled_exits.push_back(polled_exits.back() + (op.loop.polls && is_exit ? 1 : 0));
    const bool is_other = is_memory_access(op) && !op.access.is_polled &&
                          (ir.targets[&op - ops.data()] & ~(origin::kLocal | origin::kParameters)) != 0;
    other_accesses.push_back(other_accesses.back() + (is_other ? 1 : 0));
    calls.push_back(calls.back() + (op.kind == Op::Kind::call ? 1 : 0));
  }
  std::vector<std::pair<uint32_t, uint32_t>> inner;  // the first op and the polled exits of the loops so far
  for (uint32_t index = 0; index < ops.size(); ++index) {
    IrOp& op = ops[index];
    if (op.kind != Op::Kind::branch || op.targets.size() != 1 || op.targets[0] > index) continue;
    const uint32_t first = op.targets[0];
    const bool has_call = calls[index] != calls[first];
    op.loop.is_back_edge = true;
    op.loop.rereads = has_call || loads[index] != loads[first];
    op.loop.is_idle = actions[index] == actions[first];
    // Each polled exit of an inner loop is that loop's own.
    const uint32_t exits = polled_exits[index + 1] - polled_exits[first];
    uint32_t inner_exits = 0;
    for (; !inner.empty() && inner.back().first >= first; inner.pop_back())
      inner_exits += inner.back().second;
    inner.emplace_back(first, exits);
    op.loop.only_polls =
        exits > inner_exits && !op.loop.is_idle && other_accesses[index] == other_accesses[first];
    const auto& counted = op.loop.is_idle ? clocks : vital_clocks;
    op.loop.reads_clock = has_call ? counted.back() != 0 : counted[index] != counted[first];
  }
}

}  // namespace warpglass::sim
