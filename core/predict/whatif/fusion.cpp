#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "core/base/text.h"
#include "core/predict/whatif/kernel_builder.h"
#include "core/predict/whatif/rehearsal.h"
#include "core/report/document/readable.h"

// Kernel fusion, after Springer and Masuhara (Ikra, ARRAY 2016): each thread runs the bodies one after
// another.
namespace warpglass::whatif {
namespace {

/// Beyond this, only the grid's corner is checked, unless every block was requested.
constexpr uint64_t kMaxCheckedThreads = uint64_t{1} << 20;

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

struct Fused {
  launch::BoundLaunch launch;
  std::vector<uint32_t> starts;  ///< Of each body, in the instructions.
  sim::BufferSet contested = 0;  ///< What one body writes and another reaches.
};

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

/// Refuses a fusion in which a word passes from one body to another in two threads, since nothing would then
/// order the two accesses.
class Ledger final : public events::Unobserved {
 public:
  Ledger(const Spec& spec, const Job& job, const Fused& fused, const sim::Program& program,
         uint32_t temporary)
      : spec_(spec), job_(job), fused_(fused), program_(program), temporary_(temporary) {
    for (size_t instruction = 0; instruction < program.memory_instructions.size(); ++instruction) {
      if ((program.instruction_uses[instruction].reaches & fused.contested & sim::origin::kBuffers) != 0)
        word_bits_ =
            std::min(word_bits_, std::countr_zero(program.memory_instructions[instruction].element_bytes));
    }
  }

  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    const uint64_t block_threads = volume(fused_.launch.block);
    for (const events::Request& request : batch.requests) {
      if (request.space != events::Space::global ||
          (sim::origin::of_buffer(request.buffer) & fused_.contested) == 0)
        continue;
      const events::Shape& shape = *request.shape;
      const events::MemoryInstruction& instruction = program_.memory_instructions[request.instruction];
      const uint64_t first_thread = batch.blocks[request.slot] * block_threads + request.warp * kWarpSize;
      const uint32_t body =
          std::ranges::upper_bound(fused_.starts, instruction.index) - fused_.starts.begin();
      const bool is_in_callee = instruction.function != fused_.launch.kernel.function;
      for (uint32_t from = 0; from < shape.width; from += 1U << word_bits_) {
        if (events::is_unread(instruction.unread_bytes, from, 1U << word_bits_)) continue;
        events::for_each_bit(shape.mask, [&](uint32_t lane) {
          enter(request, request.origin + shape.offsets[lane] + from,
                static_cast<uint32_t>(first_thread + lane), is_in_callee ? kAnyBody : body);
        });
      }
    }
  }

 private:
  static constexpr uint16_t kAnyBody = 0xFFFF;
  static constexpr uint64_t kPageWords = 512;

  struct Word {
    uint32_t thread = 0;
    uint16_t body = 0;  ///< From 1; 0 until it is touched.
    bool is_written = false;
    bool has_many_threads = false;
  };
  using Page = std::array<Word, kPageWords>;

  Word& word_at(uint32_t buffer, uint64_t offset) {
    const uint64_t key = uint64_t{buffer} << launch::kWindowBits | (offset >> word_bits_) / kPageWords;
    if (last_page_ == nullptr || last_key_ != key) {
      Page*& page = index_[last_key_ = key];
      last_page_ = page = page != nullptr ? page : &pages_.emplace_back();
    }
    return (*last_page_)[(offset >> word_bits_) % kPageWords];
  }

  void enter(const events::Request& request, uint64_t offset, uint32_t thread, uint16_t body) {
    Word& word = word_at(request.buffer, offset);
    if (word.body == 0) word = {thread, body};
    const bool is_temporary = request.buffer == temporary_;
    const bool reads = request.operation != events::Operation::store;
    const bool lacks_value = is_temporary && reads && (!word.is_written || word.thread != thread);
    word.is_written |= request.operation != events::Operation::load;
    word.has_many_threads |= word.thread != thread;
    if (word.body != body) word.body = kAnyBody;
    const bool is_handed_on = word.has_many_threads && word.is_written && word.body == kAnyBody;
    if (!lacks_value && !is_handed_on) return;

    const events::SourceLocation& location =
        program_.locations[program_.memory_instructions[request.instruction].location];
    const auto& buffers = job_.workload.buffers;
    spec_.refuse(fmt::format("fusing would change the result: at {} a thread {} byte {} of '{}', {}",
                             report::readable_location(location.file, location.line),
                             reads ? "reads" : "writes", offset,
                             request.buffer < buffers.size() ? buffers[request.buffer].name : "the heap",
                             lacks_value ? "an element that it did not write itself"
                                         : "which another thread uses in another of the launches"));
  }

  const Spec& spec_;
  const Job& job_;
  const Fused& fused_;
  const sim::Program& program_;
  uint32_t temporary_;
  int word_bits_ = 3;
  std::deque<Page> pages_;
  boost::unordered_flat_map<uint64_t, Page*> index_;
  uint64_t last_key_ = 0;
  Page* last_page_ = nullptr;
};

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

  const std::vector<PlannedLaunch> plan = plan_launches(job, 0);
  std::deque<Ledger> ledgers;
  std::map<size_t, ObservedLaunch> observed;
  for (const auto& [index, one] : fused) {
    const uint64_t maximum =
        request.options.sample == 1 ? UINT64_MAX : kMaxCheckedThreads / volume(one.launch.block);
    observed[index] = {&ledgers.emplace_back(spec, job, one, plan[index].program, temporary),
                       corner_of(one.launch.grid, maximum)};
  }
  rehearse(request, job, plan, observed, 1);
  for (const auto& [index, rehearsed] : observed) {
    if (rehearsed.corner == fused[index].launch.grid) continue;
    variant.launches[index].warnings.push_back(
        fmt::format("Fusion was checked to keep the result on {} of the blocks; --exact checks them all.",
                    report::with_commas(volume(rehearsed.corner))));
  }
}

}  // namespace warpglass::whatif
