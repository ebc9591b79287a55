#include "core/sim/decode/ptxas/kernel_counts.h"

#include <map>
#include <string_view>
#include <utility>

namespace warpglass::sim {

std::vector<std::optional<MachineCount>> machine_counts_of(const ptx::Module& module,
                                                           const launch::BoundLaunch& launch,
                                                           uint32_t capability) {
  const std::vector<ptx::Instruction>& instructions = module.functions[launch.kernel.function].instructions;
  std::map<std::pair<uint32_t, std::string_view>, MachineCount> by_line;
  for (const auto& code : launch.machine_code) {
    const ptx::Function& original = module.functions[code->function];
    const auto counts = count_machine_code(*code, original, capability);
    if (!counts) continue;
    if (code->function == launch.kernel.function) return {counts->begin(), counts->end()};
    for (size_t index = 0; index < counts->size(); ++index) {
      const ptx::Instruction& instruction = original.instructions[index];
      by_line.try_emplace({instruction.ptx_line, instruction.opcode}, (*counts)[index]);
    }
  }
  std::vector<std::optional<MachineCount>> counts(instructions.size());
  for (size_t index = 0; index < counts.size(); ++index) {
    const auto found = by_line.find({instructions[index].ptx_line, instructions[index].opcode});
    if (found != by_line.end()) counts[index] = found->second;
  }
  return counts;
}

}  // namespace warpglass::sim
