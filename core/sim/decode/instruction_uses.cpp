#include <algorithm>
#include <ranges>

#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

/// For each register, the first branch that it decides through arithmetic alone, as an index in `flow_order`.
std::vector<uint32_t> first_branches(const Ir& ir) {
  std::vector<uint32_t> first(ir.register_count(), kNoOp);
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto position = static_cast<uint32_t>(ir.flow_order.size()); position-- > 0;) {
      const IrOp& op = ir.ops[ir.flow_order[position]];
      uint32_t branch = op.ends_block() ? position : kNoOp;
      if (op.kind == Op::Kind::compute) {
        for (Operand result : op.results) branch = std::min(branch, first[result.index]);
      }
      const auto pass_to = [&](Operand source) {
        if (source.is_constant || first[source.index] <= branch) return;
        first[source.index] = branch;
        changed = true;
      };
      if (op.is_guarded) pass_to(op.guard);
      std::ranges::for_each(op.sources, pass_to);
    }
  }
  return first;
}

std::vector<bool> registers_read(const Ir& ir) {
  std::vector<bool> is_read(ir.register_count());
  for (const IrOp& op : ir.ops) {
    for (Operand source : op.sources) {
      if (!source.is_constant) is_read[source.index] = true;
    }
  }
  return is_read;
}

}  // namespace

void describe_instructions(Ir& ir) {
  Program& program = ir.program;
  const std::vector<uint32_t> first = first_branches(ir);
  const std::vector<bool> is_read = registers_read(ir);
  for (size_t index = 0; index < ir.ops.size(); ++index) {
    const IrOp& op = ir.ops[index];
    if (op.kind != Op::Kind::access) continue;
    events::MemoryInstruction& instruction = program.memory_instructions[op.access.instruction];
    InstructionUse& use = program.instruction_uses[op.access.instruction];
    use.reaches |= ir.targets[index];
    instruction.element_bytes = op.access.width;
    if (instruction.form != events::Form::plain || instruction.operation > events::Operation::store) continue;

    const bool is_load = instruction.operation == events::Operation::load;
    instruction.element_bytes /= std::max<size_t>(1, is_load ? op.results.size() : op.sources.size() - 1);
    for (uint32_t element = 0; element < op.results.size(); ++element) {
      const uint32_t reg = op.results[element].index;
      if (op.results.size() > 1 && !is_read[reg])
        instruction.unread_bytes |= ((1U << instruction.element_bytes) - 1)
                                    << element * instruction.element_bytes;
      if (first[reg] >= use.first_branch) continue;
      use.first_branch = first[reg];
      use.branch_location = ir.ops[ir.flow_order[first[reg]]].location;
      use.deciding_element = element;
    }
  }
}

}  // namespace warpglass::sim
