#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/address/flow.h"
#include "core/ptx/module.h"

namespace warpglass::address {

using ValueId = uint32_t;

/// One assignment to a register.
struct Value {
  enum class Kind : uint8_t { entry, result, merge };

  Kind kind = Kind::entry;
  uint32_t reg = 0;
  uint32_t block = 0;
  uint32_t instruction = 0;     ///< Of a result.
  uint32_t element = 0;         ///< Of a result: its index in the instruction's {a, b} or a|b.
  std::vector<ValueId> inputs;  ///< Of a merge, one for each predecessor; of a result, all that it reads.
};

/// A function in static single assignment form. Value r is what register r holds on entry.
struct Values {
  Values(const ptx::Function& function, const Flow& flow);

  /// What a register holds as the instruction starts; the instruction must read it, or be guarded and write
  /// it.
  ValueId read(uint32_t instruction, uint32_t reg) const;

  std::vector<Value> all;
  std::vector<std::vector<ValueId>> in_block;                    ///< Merges, then results in order.
  std::vector<std::vector<std::pair<uint32_t, ValueId>>> reads;  ///< By instruction: register and value.
  /// By block: the condition of the branch that ends it, or kNone.
  std::vector<ValueId> condition;
};

}  // namespace warpglass::address
