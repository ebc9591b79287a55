#include "core/sim/hazards/speculation.h"

#include <algorithm>
#include <vector>

namespace warpglass::sim::hazards {
namespace {

bool names(const ptx::Operand& operand, uint32_t reg) {
  return (operand.kind == ptx::Operand::Kind::reg && operand.index == reg) ||
         std::ranges::any_of(operand.items, [&](const ptx::Operand& item) { return names(item, reg); });
}

/// Whether the `selp` at this index takes the register only where two values are equal.
bool selects_on_equality(const ptx::Function& function, uint32_t index, uint32_t reg) {
  const std::vector<ptx::Operand>& select = function.instructions[index].operands;
  while (select.size() == 4 && index-- > 0) {
    const ptx::Instruction& test = function.instructions[index];
    if (test.opcode != "setp" || test.operands.empty() || !names(test.operands[0], select[3].index)) continue;
    return (test.has("eq") && !names(select[2], reg)) || (test.has("ne") && !names(select[1], reg));
  }
  return false;
}

/// Whether the result of the instruction at this index goes only into such selects, through at most `steps`
/// other instructions.
bool only_feeds_leader(const ptx::Function& function, uint32_t index, uint32_t steps) {
  const ptx::Operand& result = function.instructions[index].operands[0];
  if (result.kind != ptx::Operand::Kind::reg) return false;
  bool is_used = false;
  while (++index < function.instructions.size()) {
    const ptx::Instruction& user = function.instructions[index];
    if (std::ranges::none_of(user.operands,
                             [&](const ptx::Operand& one) { return names(one, result.index); }))
      continue;
    is_used = true;
    if (user.opcode == "selp" ? !selects_on_equality(function, index, result.index)
                              : steps == 0 || !only_feeds_leader(function, index, steps - 1))
      return false;
  }
  return is_used;
}

}  // namespace

bool is_speculative_load(const ptx::Function& function, uint32_t index) {
  const ptx::Instruction& load = function.instructions[index];
  if (load.opcode != "ld" || load.operands.size() != 2 || load.operands[1].items.empty()) return false;
  const ptx::Operand::Kind base = load.operands[1].items[0].kind;
  return (base == ptx::Operand::Kind::variable || base == ptx::Operand::Kind::module_variable) &&
         load.space() == ptx::Space::shared && only_feeds_leader(function, index, 1);
}

}  // namespace warpglass::sim::hazards
