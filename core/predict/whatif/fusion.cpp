#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/predict/whatif/kernel_builder.h"
#include "core/predict/whatif/ledger.h"
#include "core/report/document/readable.h"

// Kernel fusion, after Springer and Masuhara (Ikra, ARRAY 2016): each thread runs the bodies one after
// another.
namespace warpglass::whatif {
namespace {

/// Consecutive launches, of which the first writes the temporary and the others read it.
struct Chain {
  size_t first = 0;
  size_t end = 0;
};

sim::BufferSet loaded_by(const sim::Program& program) {
  sim::BufferSet loaded = 0;
  for (size_t instruction = 0; instruction < program.memory_instructions.size(); ++instruction) {
    if (program.memory_instructions[instruction].operation != events::Operation::store)
      loaded |= program.instruction_uses[instruction].reaches;
  }
  return loaded;
}

std::vector<Chain> chains_of(const Spec& spec, const Job& job, const std::vector<PlannedLaunch>& plan,
                             sim::BufferSet temporary) {
  std::vector<Chain> chains;
  for (size_t index = 0; index < plan.size(); ++index) {
    const sim::Program& program = plan[index].program;
    if ((loaded_by(program) & temporary) == 0) {
      if ((program.written & temporary) != 0) chains.push_back({index, index + 1});
    } else if (!chains.empty() && chains.back().end == index) {
      ++chains.back().end;
    } else {
      spec.refuse(fmt::format("launch {} ({}) reads '{}', and {}, so it has to be in memory", index + 1,
                              job.workload.launches[index].kernel.name, spec.name,
                              chains.empty()
                                  ? "no launch before it writes that"
                                  : "another launch comes between it and the one that writes that"));
    }
  }
  std::erase_if(chains, [](const Chain& chain) { return chain.end - chain.first < 2; });
  if (chains.empty()) spec.refuse(fmt::format("no launch writes '{}' for the next to read", spec.name));
  return chains;
}

/// The sizes are those of the launch with the most threads.
Fused fuse_chain(const Spec& spec, Job& job, const std::vector<PlannedLaunch>& plan, Chain chain) {
  const auto launches = std::span(job.workload.launches).subspan(chain.first, chain.end - chain.first);
  const launch::BoundLaunch* largest = &launches.front();
  for (const launch::BoundLaunch& launch : launches) {
    if (threads_of(launch) >= threads_of(*largest)) largest = &launch;
  }
  Fused fused;
  KernelBuilder builder(job, *largest);
  std::vector<std::string> names;
  sim::BufferSet written = 0;
  sim::BufferSet reached = 0;
  for (const launch::BoundLaunch& launch : launches) {
    const sim::Program& program = plan[chain.first + names.size()].program;
    const bool keeps_sizes = launch.grid == largest->grid && launch.block == largest->block;
    if (!keeps_sizes || &launch != &launches.back()) {
      if (const auto tie = cooperation_in(job.source.module, program))
        spec.refuse(fmt::format("{} is not element-wise: {}", launch.kernel.name, *tie));
    }
    if (const auto obstacle = obstacle_in_callees(job.source.module, program, !keeps_sizes))
      spec.refuse(*obstacle);
    if (!keeps_sizes && threads_of(*largest) > kMaxRenumberedThreads)
      spec.refuse("launches of so many threads must have the same grid and block");

    fused.starts.push_back(builder.instructions());
    builder.append(launch, keeps_sizes ? std::nullopt : std::optional(builder.own_thread()));
    builder.launch().registers = std::max(builder.launch().registers, launch.registers);
    builder.launch().dynamic_shared_bytes = launch.dynamic_shared_bytes;
    names.push_back(launch.kernel.name);
    fused.contested |= (written & reach_of(program)) | (reached & program.written);
    written |= program.written;
    reached |= reach_of(program);
  }
  builder.launch().kernel.name = joined(names, " + ");
  fused.launch = builder.finish();
  return fused;
}

[[noreturn]] void refuse_conflict(const Spec& spec, const Job& job, const sim::Program& program,
                                  const Ledger::Refusal& refusal) {
  const auto& [access, lacks_value] = refusal.conflict;
  const events::SourceLocation& location =
      program.locations[program.memory_instructions[access.instruction].location];
  const auto& buffers = job.workload.buffers;
  spec.refuse(fmt::format("fusing would change the result: at {} a thread {} byte {} of '{}', {}",
                          report::readable_location(location.file, location.line),
                          access.reads() ? "reads" : "writes", refusal.byte,
                          refusal.buffer < buffers.size() ? buffers[refusal.buffer].name : "the heap",
                          lacks_value ? "an element that it did not write itself"
                                      : "which another thread uses in another of the launches"));
}

/// Refuses the fusion if it would change the result in any block.
void check_fusion(const Request& request, const Job& job, const std::map<size_t, Fused>& fused,
                  uint32_t temporary) {
  const std::vector<PlannedLaunch> plan = plan_launches(job, 0);
  std::map<size_t, Ledger> ledgers;
  std::map<size_t, EveryBlock*> observers;
  for (const auto& [index, one] : fused)
    observers[index] =
        &ledgers.try_emplace(index, one, plan[index].program, temporary, request.stop).first->second;
  rehearse_every_block(request, job, plan, observers);
  for (auto& [index, ledger] : ledgers) {
    while (!ledger.has_verdict()) rehearse_every_block(request, job, plan, {{index, &ledger}});
    if (const auto& refusal = ledger.refusal())
      refuse_conflict(request.spec, job, plan[index].program, *refusal);
  }
}

/// Replaces the chain's launches with the fused one.
void replace_chain(const Spec& spec, Chain chain, const Fused& fused, uint32_t temporary, Variant& variant) {
  Variant::LaunchChanges merged;
  for (const Variant::LaunchChanges& part :
       std::span(variant.launches).subspan(chain.first, chain.end - chain.first)) {
    merged.changes.in_registers.insert(part.changes.in_registers.begin(), part.changes.in_registers.end());
    merged.what_ifs.insert(merged.what_ifs.end(), part.what_ifs.begin(), part.what_ifs.end());
    merged.warnings.insert(merged.warnings.end(), part.warnings.begin(), part.warnings.end());
  }
  merged.changes.in_registers.insert(temporary);
  merged.what_ifs.push_back({fmt::format("fuse:{}", spec.name),
                             fmt::format("{} launches run as one, and each thread keeps its part of '{}' in "
                                         "registers.",
                                         chain.end - chain.first, spec.name)});
  const auto put = [&](auto& list, const auto& value) {
    list[chain.first] = value;
    list.erase(list.begin() + chain.first + 1, list.begin() + chain.end);
  };
  put(variant.launches, merged);
  put(variant.job.workload.launches, fused.launch);
}

}  // namespace

void apply_fusion(const Request& request, Variant& variant) {
  const Spec& spec = request.spec;
  Job& job = variant.job;
  const uint32_t temporary = request.buffer_in(job.workload);
  if (std::ranges::count(request.options.kept_buffers, spec.name) != 0)
    spec.refuse(fmt::format("'{}' would never reach memory, so it cannot be dumped", spec.name));

  const std::vector<PlannedLaunch> apart = plan_launches(job, 0);
  std::map<size_t, Fused> fused;  // by the launch's new index
  size_t removed = 0;
  const std::vector<Chain> chains = chains_of(spec, job, apart, sim::origin::of_buffer(temporary));
  for (const Chain& chain : chains) {
    fused[chain.first - removed] = fuse_chain(spec, job, apart, chain);
    removed += chain.end - chain.first - 1;
  }
  auto chain = chains.begin();
  for (const auto& [index, one] : fused) {
    replace_chain(spec, {index, index + chain->end - chain->first}, one, temporary, variant);
    ++chain;
  }
  check_fusion(request, job, fused, temporary);
}

}  // namespace warpglass::whatif
