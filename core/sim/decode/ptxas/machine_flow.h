#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/compile/machine_code.h"
#include "core/ptx/module.h"
#include "core/sim/decode/ptxas/control_classes.h"
#include "core/sim/decode/ptxas/origins.h"

namespace warpglass::sim {

/// The control flow of a kernel's machine code without its slow paths, with a node for each instruction.
class MachineFlow {
 public:
  /// The code's branches must be direct, and their targets must exist. `ptx_loops` is over the function's
  /// instructions.
  MachineFlow(const compile::MachineCode& code, std::span<const Origin> origins,
              const ptx::Function& function, const LoopNest& ptx_loops);

  const ControlClasses& classes() const { return classes_; }

  /// The innermost PTX loop of which the machine code repeats this instruction, if any.
  uint32_t ptx_loop_of(uint32_t node) const;

  /// How often it would run if loops were long and branches went both ways equally often. Only ratios of
  /// these are used, and nearly all are between instructions for which the assumption cancels out.
  double weight_of(uint32_t node) const { return weights_[classes_.of(node)]; }

 private:
  std::vector<double> match_loops(std::span<const Origin> origins, const ptx::Function& function,
                                  const LoopNest& ptx_loops);
  uint32_t loop_left_by(uint32_t from, uint32_t to) const;
  void weigh(const std::vector<double>& trips);

  ptx::Graph edges_;
  ControlClasses classes_;
  std::vector<uint32_t> ptx_loop_;  ///< For each loop's header.
  std::vector<double> weights_;
};

}  // namespace warpglass::sim
