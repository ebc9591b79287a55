#pragma once

#include <cstdint>
#include <vector>

#include "core/compile/machine_code.h"
#include "core/ptx/control_flow.h"
#include "core/ptx/module.h"

namespace warpglass::sim {

/// The PTX instruction from which a machine instruction comes.
struct Origin {
  /// How the two correspond, which tells how far the one's count says anything of the other's.
  enum class Match : uint8_t {
    helper,   ///< It prepares an operand, or is one of a sequence.
    at_most,  ///< Each copy of the PTX instruction has at most one such, since ptxas may merge them.
    exact,    ///< Each copy has its own.
  };

  uint32_t instruction = ptx::kNoNode;  ///< None for the code of another function.
  Match match = Match::helper;
  double copies = 1;  ///< Of the PTX instruction: less than one if that takes several such.
  /// It has an effect and no predicate of ptxas's own, so it runs exactly when the PTX instruction does.
  bool is_anchor = false;
  bool is_spill = false;
};

std::vector<Origin> origins_of(const compile::MachineCode& code, const ptx::Function& function,
                               uint32_t capability);

}  // namespace warpglass::sim
