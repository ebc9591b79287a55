#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "core/compile/machine_code.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

using MachineKind = compile::MachineInstruction::Kind;

/// A machine instruction of a snippet. Its line counts from 1 in the body, and 0 is the kernel's opening.
inline compile::MachineInstruction sass(MachineKind kind, uint32_t line, bool is_predicated = false) {
  return {.kind = kind, .is_predicated = is_predicated, .ptx_line = line};
}

inline compile::MachineInstruction sass_branch(uint32_t line, uint32_t target) {
  return {.kind = MachineKind::branch, .is_predicated = true, .target = target, .ptx_line = line};
}

/// The snippet's job, as if ptxas had made these instructions of it, and then an exit.
inline Job job_with(const Snippet& snippet, std::vector<compile::MachineInstruction> code) {
  Job job = job_of(snippet);
  launch::BoundLaunch& launch = job.workload.launches.front();
  const ptx::Function& kernel = job.source.module.functions[launch.kernel.function];
  const std::string before = job.source.ptx_text.substr(0, job.source.ptx_text.rfind(snippet.body));
  const auto lines_before = static_cast<uint32_t>(std::ranges::count(before, '\n'));
  for (compile::MachineInstruction& one : code)
    one.ptx_line = one.ptx_line == 0 ? kernel.ptx_line : lines_before + one.ptx_line;
  code.push_back(sass(MachineKind::exit, kernel.instructions.back().ptx_line));
  launch.machine_code = {
      std::make_shared<compile::MachineCode>(compile::MachineCode{launch.kernel.function, true, code})};
  return job;
}

inline Result run_with(const Snippet& snippet, const std::vector<compile::MachineInstruction>& code) {
  return run(job_with(snippet, code), snippet.options);
}

/// The cost of running each block once.
inline events::MachineCost static_cost(const sim::Program& program) {
  events::MachineCost cost;
  for (const sim::BasicBlock& block : program.blocks) {
    for (const sim::BasicBlock::Run& run : block.runs) cost.add(run.cost);
  }
  return cost;
}

}  // namespace warpglass::testing
