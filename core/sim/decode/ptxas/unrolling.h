#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/ptx/module.h"

namespace warpglass::sim {

/// An address as a sum of multiples of values, and a constant.
struct LinearAddress {
  uint32_t base = 0;  ///< The same for the addresses of one loop that have the same terms.
  /// Each value is one that this register or variable has at some time.
  std::vector<std::pair<ptx::Operand, uint64_t>> terms;
  int64_t offset = 0;
};

/// A loop of one basic block with a constant number of iterations.
struct UnrolledLoop {
  uint32_t branch = 0;  ///< Its last instruction.
  /// For each iteration, the addresses of its shared loads by their instructions.
  std::vector<std::map<uint32_t, LinearAddress>> iterations;
  bool repeats = false;  ///< These are only its first iterations, and the rest are like them.
};

/// The loop that starts at `header`, if it is of that kind and has shared loads, which ptxas can merge once
/// it has unrolled it. `branches_to` counts the branches to each instruction.
std::optional<UnrolledLoop> unroll(const ptx::Function& function, uint32_t header,
                                   const std::vector<uint32_t>& branches_to);

/// The loop with only so many iterations unrolled, if the same loads can merge in each such group.
std::optional<UnrolledLoop> partly_unrolled(UnrolledLoop loop, uint32_t copies);

}  // namespace warpglass::sim
