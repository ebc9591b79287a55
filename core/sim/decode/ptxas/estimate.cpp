#include "core/sim/decode/ptxas/estimate.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "core/base/gpu_constants.h"
#include "core/sim/decode/ptxas/opcodes.h"
#include "core/sim/decode/ptxas/tensor_cost.h"

namespace warpglass::sim {
namespace {

using events::MachineCost;
using events::Pipe;
using ptx::Type;

/// An instruction that becomes a sequence, with the lengths of its usual path in the code of ptxas 13.0.
struct Sequence {
  std::string_view opcodes;   ///< Each followed by a space.
  std::string_view modifier;  ///< One that it must have, if any.
  bool is_float;
  uint32_t bytes;
  uint8_t fp32, integer, fp64, special_function, control;
};

// The first row that matches applies.
constexpr auto kSequences = std::to_array<Sequence>({
    {"div ", "approx", true, 4, 3, 1, 0, 1, 0},
    {"div ", "full", true, 4, 5, 2, 0, 1, 0},
    {"div ", "", true, 4, 5, 0, 0, 2, 3},
    {"rcp ", "approx", true, 4, 2, 4, 0, 1, 0},
    {"rcp ", "", true, 4, 3, 3, 0, 1, 3},
    {"sqrt rsqrt ex2 lg2 ", "approx", true, 4, 2, 1, 0, 1, 0},
    {"sqrt ", "", true, 4, 4, 2, 0, 1, 3},
    {"sin cos ", "", true, 4, 1, 0, 0, 1, 0},
    {"div ", "", true, 8, 2, 2, 8, 1, 3},
    {"rcp ", "", true, 8, 0, 2, 5, 1, 3},
    {"sqrt ", "", true, 8, 3, 3, 8, 1, 3},
    {"rsqrt ", "", true, 8, 2, 3, 5, 1, 3},
    {"min max ", "", true, 8, 2, 3, 1, 0, 0},
    {"div rem ", "s32", false, 4, 7, 14, 0, 3, 0},
    {"div rem ", "", false, 4, 6, 8, 0, 3, 0},
    {"div rem ", "", false, 2, 6, 8, 0, 3, 0},
    {"div rem ", "", false, 8, 30, 38, 0, 3, 2},
    {"mul mad ", "hi", false, 8, 4, 3, 0, 0, 0},
    {"mul mad ", "", false, 8, 3, 1, 0, 0, 0},
    {"min max ", "", false, 8, 0, 4, 0, 0, 0},
    {"popc brev bfind ", "", false, 4, 0, 0, 0, 1, 0},
    {"clz ", "", false, 4, 0, 1, 0, 1, 0},
    {"popc brev bfind clz ", "", false, 8, 0, 2, 0, 2, 0},
    {"bfe bfi ", "", false, 4, 0, 2, 0, 0, 0},
});

bool is_float_type(Type type) { return type >= Type::f16 && type <= Type::f32x2; }

std::optional<MachineCost> sequence_of(const ptx::Instruction& instruction, Type type) {
  const auto found = std::ranges::find_if(kSequences, [&](const Sequence& row) {
    return row.is_float == is_float_type(type) && row.bytes == ptx::bytes_of(type) &&
           is_among(instruction, row.opcodes) && (row.modifier.empty() || instruction.has(row.modifier));
  });
  if (found == kSequences.end()) return std::nullopt;
  MachineCost cost;
  cost[Pipe::special_function] = found->special_function;
  // The rest of an approximation only scales subnormal numbers.
  if (instruction.has("approx") && instruction.has("ftz") && !is_among(instruction, "sin cos ")) {
    cost[Pipe::fp32] = instruction.opcode == "div" ? 1 : 0;
    return cost;
  }
  cost[Pipe::fp32] = found->fp32;
  cost[Pipe::integer] = found->integer;
  cost[Pipe::fp64] = found->fp64;
  cost[Pipe::control] = found->control;
  return cost;
}

/// Whether one machine instruction can do the work of both: FFMA, IMAD, LEA, IADD3, LOP3, or a comparison
/// that combines predicates.
bool can_absorb(const ptx::Instruction& user, const ptx::Instruction& producer) {
  const Type type = working_type(producer);
  if (type == Type::pred) return false;
  if (is_float_type(type)) {
    const auto is_rounded = [](const ptx::Instruction& one) {
      return one.has("rn") || one.has("rz") || one.has("rm") || one.has("rp");
    };
    return producer.opcode == "mul" && is_among(user, "add sub ") && !is_rounded(producer) &&
           !is_rounded(user);
  }
  if (is_among(producer, "and or xor ")) return is_among(user, "and or xor ");
  const bool shifts_by_constant =
      producer.opcode == "shl" && producer.operands.back().kind == ptx::Operand::Kind::integer;
  const bool multiplies = producer.opcode == "mul" && ptx::bytes_of(type) <= 4 && !producer.has("hi");
  return user.opcode == "add" && ptx::is_integer(working_type(user)) &&
         (shifts_by_constant || multiplies || is_among(producer, "add sub "));
}

void add_flops(const ptx::Instruction& instruction, Type type, MachineCost& cost) {
  if (!is_float_type(type)) return;
  const int per_element = is_among(instruction, "fma mad ")           ? 2
                          : is_among(instruction, "add sub mul div ") ? 1
                                                                      : 0;
  const int elements = ptx::is_scalar_float(type) ? 1 : 2;
  (type == Type::f64 ? cost.fp64_flops : cost.fp32_flops) = per_element * elements * kWarpSize;
}

}  // namespace

CostEstimate::CostEstimate(const ptx::Function& function, uint32_t capability)
    : function_(function),
      capability_(capability),
      registers_(function.registers.size()),
      is_fused_(function.instructions.size()),
      absorbs_(function.instructions.size()) {
  for (uint32_t index = 0; index < function.instructions.size(); ++index) {
    const ptx::Instruction& instruction = function.instructions[index];
    for (const ptx::Operand& operand : instruction.operands)
      note(operand, index, &operand == instruction.operands.data(), false);
  }
  for (uint32_t index = 0; index < function.instructions.size(); ++index) fuse_into_users(index);
}

void CostEstimate::note(const ptx::Operand& operand, uint32_t instruction, bool is_written, bool is_address) {
  is_address |= operand.kind == ptx::Operand::Kind::address;
  for (const ptx::Operand& item : operand.items) note(item, instruction, is_written, is_address);
  if (operand.kind != ptx::Operand::Kind::reg) return;
  Register& noted = registers_[operand.index];
  is_written && !is_address ? noted.writers.push_back(instruction)
                            : noted.uses.push_back({instruction, is_address});
}

/// Its result, if nothing else writes that register.
const CostEstimate::Register* CostEstimate::only_result_of(const ptx::Instruction& instruction) const {
  if (instruction.guard || instruction.operands.empty() ||
      instruction.operands[0].kind != ptx::Operand::Kind::reg)
    return nullptr;
  const Register& result = registers_[instruction.operands[0].index];
  return result.writers.size() == 1 ? &result : nullptr;
}

/// A number or a variable's address, directly or through a register.
bool CostEstimate::is_constant(const ptx::Operand& operand) const {
  const auto is_literal = [](const ptx::Operand& one) {
    return one.kind >= ptx::Operand::Kind::integer && one.kind <= ptx::Operand::Kind::module_variable;
  };
  if (operand.kind != ptx::Operand::Kind::reg) return is_literal(operand);
  const std::vector<uint32_t>& writers = registers_[operand.index].writers;
  if (writers.size() != 1) return false;
  const ptx::Instruction& writer = function_.instructions[writers[0]];
  return writer.opcode == "mov" && is_literal(writer.operands.back());
}

void CostEstimate::fuse_into_users(uint32_t index) {
  const ptx::Instruction& instruction = function_.instructions[index];
  const Register* result = only_result_of(instruction);
  if (result == nullptr) return;
  // An address has room for a constant.
  if (instruction.opcode == "add" && std::ranges::all_of(result->uses, &Use::is_address) &&
      std::ranges::any_of(instruction.operands, [&](const ptx::Operand& one) { return is_constant(one); }) &&
      !result->uses.empty() && absorbs_[index] == nullptr) {
    is_fused_[index] = true;
    return;
  }
  const auto absorbs = [&](const Use& use) {
    return absorbs_[use.instruction] == nullptr && !is_fused_[use.instruction] &&
           can_absorb(function_.instructions[use.instruction], instruction);
  };
  if (absorbs_[index] != nullptr || result->uses.empty() || !std::ranges::all_of(result->uses, absorbs))
    return;
  is_fused_[index] = true;
  for (const Use& use : result->uses) absorbs_[use.instruction] = &instruction;
}

bool CostEstimate::is_free(uint32_t index) const {
  const ptx::Instruction& instruction = function_.instructions[index];
  const std::string& opcode = instruction.opcode;
  const Type type = working_type(instruction);
  if (is_fused_[index]) return true;
  // The first of the two branches is inverted.
  if (opcode == "bra")
    return !instruction.guard && index != 0 && function_.instructions[index - 1].opcode == "bra";
  if (instruction.operands.empty()) return false;
  const ptx::Operand& source = instruction.operands.back();
  if (opcode == "mov") {
    if (source.kind == ptx::Operand::Kind::special) return source.name.starts_with("%n");
    if (source.kind == ptx::Operand::Kind::vector) return ptx::bytes_of(type) >= 4 * source.items.size();
    return !instruction.guard && (!is_constant(source) || only_result_of(instruction) != nullptr);
  }
  if (opcode == "cvta") return instruction.has("global") || instruction.has("to");
  if (opcode == "cvt") {
    const Type to = instruction.types().at(0);
    return ptx::is_integer(type) && ptx::is_integer(to) && !instruction.has("sat") &&
           (ptx::bytes_of(to) <= ptx::bytes_of(type) || type == Type::u32);
  }
  // Parameters and constants are operands, and so are negations.
  if (is_among(instruction, "ld st ") && instruction.space() == ptx::Space::param) return true;
  if (opcode == "ld" && instruction.space() == ptx::Space::constant)
    return !source.items.empty() && is_constant(source.items[0]);
  return (is_among(instruction, "neg abs ") && is_float_type(type)) || opcode == "not" ||
         (type == Type::pred && is_among(instruction, "and or xor "));
}

MachineCost CostEstimate::of(uint32_t index, Pipe pipe) const {
  const ptx::Instruction& instruction = function_.instructions[index];
  if (pipe == Pipe::tensor) return tensor_cost_of(instruction, capability_);
  const Type type = working_type(instruction);
  MachineCost cost;
  if (is_free(index)) {
    // From Hopper on, most instructions cannot read a parameter themselves.
    const bool reads_parameter =
        function_.is_kernel && instruction.opcode == "ld" && instruction.space() == ptx::Space::param;
    cost[Pipe::control] = reads_parameter && capability_ >= 90 ? 1 : 0;
  } else if (const std::optional<MachineCost> sequence = sequence_of(instruction, type)) {
    cost = *sequence;
  } else if (pipe == Pipe::integer) {
    const bool multiplies = is_among(instruction, "mul mad mul24 mad24 dp4a dp2a ") ||
                            (absorbs_[index] != nullptr && absorbs_[index]->opcode == "mul");
    multiplies ? cost[Pipe::fp32] = 1 : cost[pipe] = ptx::bytes_of(type) == 8 ? 2 : 1;
  } else {
    // Single precision is compared where integers are.
    const bool compares = type == Type::f32 && is_among(instruction, "setp set min max ");
    cost[compares ? Pipe::integer : pipe] = 1;
  }
  // A kernel first loads its stack pointer and, from Ampere on, a descriptor for global memory.
  if (index == 0 && function_.is_kernel) cost[Pipe::control] += capability_ >= 80 ? 2 : 1;
  add_flops(instruction, type, cost);
  return cost;
}

}  // namespace warpglass::sim
