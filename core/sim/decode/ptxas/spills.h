#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/sim/decode/emitter.h"
#include "core/sim/decode/ptxas/machine_counts.h"

namespace warpglass::sim {

/// The part of a kernel's local frame to which ptxas spills registers.
class SpillArea {
 public:
  SpillArea(Emitter& out, std::span<const std::optional<MachineCount>> counts);

  /// Emits the spills as accesses of the current instruction. They move no value of the program's.
  void emit(const MachineCount& count) const;

 private:
  Emitter& out_;
  uint32_t lowest_ = ~uint32_t{0};  ///< The offset in the machine code's frame at which it starts.
  uint32_t start_ = 0;              ///< In ours.
};

}  // namespace warpglass::sim
