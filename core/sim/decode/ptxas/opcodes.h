#pragma once

#include <string_view>
#include <vector>

#include "core/ptx/module.h"

namespace warpglass::sim {

/// A space follows each of the opcodes, as in "add sub ".
inline bool is_among(const ptx::Instruction& instruction, std::string_view opcodes) {
  for (size_t start = 0, end = 0; (end = opcodes.find(' ', start)) != std::string_view::npos;
       start = end + 1) {
    if (opcodes.substr(start, end - start) == instruction.opcode) return true;
  }
  return false;
}

/// The type of its sources.
inline ptx::Type working_type(const ptx::Instruction& instruction) {
  const std::vector<ptx::Type> types = instruction.types();
  return types.empty() ? ptx::Type::b32 : types.back();
}

/// Calls `visit` with the index of each instruction to which it may branch.
void for_each_label(const ptx::Instruction& instruction, const auto& visit) {
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == ptx::Operand::Kind::label) visit(operand.index);
    if (operand.kind != ptx::Operand::Kind::label_table) continue;
    for (const ptx::Operand& label : operand.items) visit(label.index);
  }
}

/// Calls `visit` with each register of its first operand, unless that is an address.
void for_each_result(const ptx::Instruction& instruction, const auto& visit) {
  if (instruction.operands.empty() || instruction.operands[0].kind == ptx::Operand::Kind::address) return;
  const ptx::Operand& first = instruction.operands[0];
  if (first.kind == ptx::Operand::Kind::reg) visit(first);
  for (const ptx::Operand& item : first.items) {
    if (item.kind == ptx::Operand::Kind::reg) visit(item);
  }
}

}  // namespace warpglass::sim
