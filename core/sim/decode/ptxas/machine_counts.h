#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/compile/machine_code.h"
#include "core/ptx/module.h"
#include "core/sim/events/pipe.h"

namespace warpglass::sim {

/// What the machine code does each time that a warp executes one PTX instruction.
struct MachineCount {
  events::MachineCost cost;                         ///< Its instructions alone, without the spills.
  std::vector<compile::MachineInstruction> spills;  ///< Loads and stores.
  bool calls_routine = false;                       ///< One of ptxas's own, which `cost` leaves out.
  bool starts_unrolled_loop = false;                ///< A loop of which the machine code has only copies.
  /// If it starts a loop that is kept: the iterations in each of the machine code's.
  uint32_t loop_copies = 0;
  /// If that is several: how many round trips to memory each iteration waits for.
  double loop_round_trips = 0;

  /// With the flops of an estimate, and its instructions in place of a routine's.
  events::MachineCost completed_by(events::MachineCost estimate) const;
};

/// One for each instruction of the kernel; nothing if its machine code cannot be matched to them.
std::optional<std::vector<MachineCount>> count_machine_code(const compile::MachineCode& code,
                                                            const ptx::Function& kernel, uint32_t capability);

}  // namespace warpglass::sim
