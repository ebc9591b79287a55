#include "core/address/memory_operands.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/address/formula.h"

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Space;

constexpr uint32_t kMatrixRowBytes = 16;

uint32_t element_bytes(const ptx::Instruction& instruction) {
  const auto types = instruction.types();
  return types.empty() ? 1 : ptx::bytes_of(types.back());
}

uint32_t vector_length(const ptx::Instruction& instruction) {
  if (instruction.has("v2")) return 2;
  if (instruction.has("v4")) return 4;
  return instruction.has("v8") ? 8 : 1;
}

/// A lane's share of the tile that a shape such as m16n16k8 gives this operand.
uint32_t fragment_bytes(const ptx::Instruction& instruction) {
  std::array<uint32_t, 3> shape{};
  for (const std::string& modifier : instruction.modifiers) {
    for (size_t i = 0; i < shape.size() && modifier.starts_with('m'); ++i) {
      const size_t letter = modifier.find("mnk"[i]);
      if (letter == std::string::npos) break;
      std::from_chars(modifier.data() + letter + 1, modifier.data() + modifier.size(), shape[i]);
    }
  }
  const auto [m, n, k] = shape;
  const uint32_t rows = instruction.has("b") ? k : m, columns = instruction.has("a") ? k : n;
  uint32_t bits = 8 * element_bytes(instruction);
  if (instruction.has("s4") || instruction.has("u4")) bits = 4;
  if (instruction.has("b1")) bits = 1;
  return std::max<int64_t>(rows * columns * bits / 8 / kWarpSize, 1);
}

}  // namespace

std::vector<MemoryOperand> memory_operands_of(const ptx::Instruction& instruction) {
  const auto& operands = instruction.operands;
  const auto found = std::ranges::find(operands, Kind::address, &ptx::Operand::kind);
  const Space space = found == operands.end() ? Space::param : instruction.space();
  if (space == Space::param || space == Space::constant) return {};
  const ptx::Operand* address = &*found;
  const std::string& opcode = instruction.opcode;
  const uint32_t width = element_bytes(instruction) * vector_length(instruction);

  if (opcode == "ld" || opcode == "ldu") return {{address, space, "load", width}};
  if (opcode == "st") return {{address, space, "store", width}};
  if (opcode == "atom" || opcode == "red") return {{address, space, "atomic", width}};
  if (opcode == "ldmatrix") return {{address, Space::shared, "load", kMatrixRowBytes}};
  if (opcode == "stmatrix") return {{address, Space::shared, "store", kMatrixRowBytes}};
  if (opcode == "wmma") {
    return {{address, space, instruction.has("load") ? "load" : "store", fragment_bytes(instruction), true}};
  }
  if (opcode == "cp" && (instruction.has("ca") || instruction.has("cg")) && operands.size() > 2 &&
      operands[1].kind == Kind::address) {
    const auto bytes = static_cast<uint32_t>(operands[2].value);
    return {{&operands[1], Space::global, "load", bytes}, {address, Space::shared, "store", bytes}};
  }
  return {};
}

}  // namespace warpglass::address
