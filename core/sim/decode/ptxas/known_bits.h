#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/ptx/module.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::sim {

/// What ptxas can prove about a function's values. It knows the offsets of shared arrays, but not the
/// parameters or the launch's sizes.
class KnownBits {
 public:
  static constexpr uint32_t kMaxBits = 4;

  struct Value {
    uint32_t bits = 0;  ///< The number of low bits that are known, and equal to `low`.
    uint32_t low = 0;
    bool is_uniform = false;  ///< The same in all lanes of a warp.

    bool operator==(const Value&) const = default;
  };

  KnownBits(const ptx::Module& module, const ptx::Function& function,
            std::span<const events::SharedArray> arrays);

  Value of(const ptx::Operand& operand) const;
  Value of_sum(std::span<const std::pair<ptx::Operand, uint64_t>> multiples) const;

 private:
  Value of_variable(const ptx::Variable& variable, int64_t offset) const;
  Value result_of(const ptx::Instruction& instruction) const;
  bool write(const ptx::Operand& target, Value value);

  const ptx::Module& module_;
  const ptx::Function& function_;
  std::span<const events::SharedArray> arrays_;
  std::vector<std::optional<Value>> registers_;
};

}  // namespace warpglass::sim
