#include "core/sim/decode/ptxas/known_bits.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/ptx/signature.h"

namespace warpglass::sim {
namespace {

using Known = KnownBits::Value;
using OperandKind = ptx::Operand::Kind;

Known known(uint32_t bits, uint64_t low, bool is_uniform) {
  bits = std::min(bits, KnownBits::kMaxBits);
  return {bits, static_cast<uint32_t>(low % (1U << bits)), is_uniform};
}

uint32_t low_zeros(Known value) { return std::min<uint32_t>(value.bits, std::countr_zero(value.low)); }

Known sum_of(Known a, Known b) {
  return known(std::min(a.bits, b.bits), a.low + b.low, a.is_uniform && b.is_uniform);
}

Known product_of(Known a, Known b) {
  return known(std::min(a.bits + low_zeros(b), b.bits + low_zeros(a)), uint64_t{a.low} * b.low,
               a.is_uniform && b.is_uniform);
}

Known either(Known a, Known b) {
  return known(std::min<uint32_t>({a.bits, b.bits, static_cast<uint32_t>(std::countr_zero(a.low ^ b.low))}),
               a.low, a.is_uniform && b.is_uniform);
}

}  // namespace

// The analysis is flow-insensitive: a register may hold anything that is ever written to it.
KnownBits::KnownBits(const ptx::Module& module, const ptx::Function& function,
                     std::span<const events::SharedArray> arrays)
    : module_(module), function_(function), arrays_(arrays), registers_(function.registers.size()) {
  for (const ptx::Variable& variable : function.variables) {
    if (variable.reg) registers_[*variable.reg] = Value{};
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const ptx::Instruction& instruction : function.instructions) {
      if (!instruction.operands.empty()) changed |= write(instruction.operands[0], result_of(instruction));
    }
  }
}

bool KnownBits::write(const ptx::Operand& target, Value value) {
  if (target.kind == OperandKind::reg) {
    std::optional<Value>& held = registers_[target.index];
    const Value joined = either(held.value_or(value), value);
    return std::exchange(held, joined) != joined;
  }
  bool changed = false;
  if (target.kind == OperandKind::address) return changed;
  for (const ptx::Operand& part : target.items) changed |= write(part, {.is_uniform = value.is_uniform});
  return changed;
}

Known KnownBits::of_variable(const ptx::Variable& variable, int64_t offset) const {
  if (variable.space != ptx::Space::shared) return {.is_uniform = true};
  if (variable.bytes == 0) return known(kMaxBits, offset, true);
  std::optional<Value> found;
  for (const events::SharedArray& array : arrays_) {
    const Value start = known(kMaxBits, array.offset + offset, true);
    if (array.name == ptx::short_name(variable.name)) found = either(found.value_or(start), start);
  }
  return found.value_or(Value{.is_uniform = true});
}

Known KnownBits::of(const ptx::Operand& operand) const {
  switch (operand.kind) {
    case OperandKind::reg: return registers_[operand.index].value_or(Value{});
    case OperandKind::integer: return known(kMaxBits, operand.value, true);
    case OperandKind::variable: return of_variable(function_.variables[operand.index], operand.value);
    case OperandKind::module_variable: return of_variable(module_.variables[operand.index], operand.value);
    case OperandKind::address: return sum_of(of(operand.items.at(0)), known(kMaxBits, operand.value, true));
    case OperandKind::special:
      return {.is_uniform = operand.name.starts_with("%n") || operand.name.starts_with("%ctaid")};
    default: return {};
  }
}

Known KnownBits::of_sum(std::span<const std::pair<ptx::Operand, uint64_t>> multiples) const {
  Value sum = known(kMaxBits, 0, true);
  for (const auto& [operand, times] : multiples)
    sum = sum_of(sum, product_of(of(operand), known(kMaxBits, times, true)));
  return sum;
}

Known KnownBits::result_of(const ptx::Instruction& instruction) const {
  const std::string& opcode = instruction.opcode;
  const auto sources = std::span(instruction.operands).subspan(1);
  const auto source = [&](size_t index) { return index < sources.size() ? of(sources[index]) : Value{}; };
  const bool is_uniform =
      std::ranges::all_of(sources, [&](const ptx::Operand& one) { return of(one).is_uniform; });
  if (opcode == "ld")
    return {.is_uniform = is_uniform && instruction.space() == ptx::Space::param && function_.is_kernel};
  if (opcode == "atom" || opcode == "call" || opcode == "shfl") return {};
  if (!std::ranges::all_of(instruction.types(), ptx::is_integer) || instruction.has("hi") ||
      instruction.has("sat"))
    return {.is_uniform = is_uniform};

  const Value a = source(0);
  const Value b = source(1);
  const uint32_t both = std::min(a.bits, b.bits);
  if (opcode == "mov" || opcode == "cvta" || (opcode == "cvt" && sources.size() == 1)) return a;
  if (opcode == "add") return sum_of(a, b);
  if (opcode == "sub") return known(both, a.low - b.low, is_uniform);
  if (opcode == "mul") return product_of(a, b);
  if (opcode == "mad") return sum_of(product_of(a, b), source(2));
  if (opcode == "or") return known(both, a.low | b.low, is_uniform);
  if (opcode == "xor") return known(both, a.low ^ b.low, is_uniform);
  if (opcode == "and") return known(std::max({both, low_zeros(a), low_zeros(b)}), a.low & b.low, is_uniform);
  if (opcode == "selp") return known(either(a, b).bits, a.low, is_uniform);
  if (opcode == "shl" && sources.size() == 2 && sources[1].kind == OperandKind::integer)
    return product_of(a, known(kMaxBits, 1U << std::min<uint64_t>(sources[1].value, kMaxBits), true));
  return {.is_uniform = is_uniform};
}

}  // namespace warpglass::sim
