#pragma once

#include <cstdint>
#include <vector>

#include "core/ptx/module.h"
#include "core/sim/events/pipe.h"

namespace warpglass::sim {

/// The machine instructions that ptxas typically emits for each instruction of a function, judged from the
/// PTX alone.
class CostEstimate {
 public:
  CostEstimate(const ptx::Function& function, uint32_t capability);

  /// `pipe` is the one that the instruction's family gives.
  events::MachineCost of(uint32_t index, events::Pipe pipe) const;

 private:
  struct Use {
    uint32_t instruction = 0;
    bool is_address = false;
  };
  struct Register {
    std::vector<uint32_t> writers;
    std::vector<Use> uses;
  };

  void note(const ptx::Operand& operand, uint32_t instruction, bool is_written, bool is_address);
  const Register* only_result_of(const ptx::Instruction& instruction) const;
  bool is_constant(const ptx::Operand& operand) const;
  void fuse_into_users(uint32_t index);
  bool is_free(uint32_t index) const;

  const ptx::Function& function_;
  uint32_t capability_;
  std::vector<Register> registers_;
  std::vector<bool> is_fused_;                    ///< Its users do its work.
  std::vector<const ptx::Instruction*> absorbs_;  ///< The instruction whose work it does too, if any.
};

}  // namespace warpglass::sim
