#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/ptx/module.h"

namespace warpglass::address {

/// One memory operand of an instruction.
struct MemoryOperand {
  const ptx::Operand* address = nullptr;
  ptx::Space space = ptx::Space::generic;
  std::string_view operation;
  uint32_t width = 0;
  bool is_tile = false;  ///< The address is the corner of a matrix that the warp moves together.
};

/// None for most instructions and for parameters and constants; two for a copy, its source first.
std::vector<MemoryOperand> memory_operands_of(const ptx::Instruction& instruction);

}  // namespace warpglass::address
