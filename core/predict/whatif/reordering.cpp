#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "core/predict/launch_runner.h"
#include "core/predict/whatif/kernel_builder.h"
#include "core/predict/whatif/rehearsal.h"
#include "core/report/document/readable.h"

// Job reordering, after Springer and Masuhara (Ikra, ARRAY 2016): each thread looks up in an index array
// which thread of the original launch it is to be.
namespace warpglass::whatif {
namespace {

constexpr uint64_t kMaxReorderedThreads = uint64_t{1} << 27;
constexpr size_t kMaxTags = 1024;
constexpr int32_t kNoJob = -1;

/// The loads of a kernel that give a thread its tag, by instruction, with the element of the vector.
using TagLoads = std::map<uint32_t, uint8_t>;

/// Those from the buffer that decide the earliest branch; all from the buffer if none decides one.
TagLoads tag_loads_of(const sim::Program& program, uint32_t buffer) {
  TagLoads loads;
  uint32_t earliest = sim::kNoOp;
  for (size_t index = 0; index < program.memory_instructions.size(); ++index) {
    const events::MemoryInstruction& memory_instruction = program.memory_instructions[index];
    const sim::InstructionUse& use = program.instruction_uses[index];
    if (use.reaches != sim::origin::of_buffer(buffer) ||
        memory_instruction.operation != events::Operation::load ||
        memory_instruction.form != events::Form::plain || memory_instruction.element_bytes > 8 ||
        memory_instruction.function != program.functions.front().ptx_function ||
        use.first_branch > earliest) {
      continue;
    }
    if (use.first_branch < std::exchange(earliest, use.first_branch)) loads.clear();
    loads[memory_instruction.index] = use.deciding_element;
  }
  return loads;
}

uint32_t add_buffer(Job& job, launch::Buffer buffer) {
  job.workload.buffers.push_back(std::move(buffer));
  return job.workload.buffers.size() - 1;
}

/// A launch whose threads write down the first tag that they load, and end. It leaves other memory as it was.
/// Returns the buffer of the tags, of 8 bytes each; the next buffer has a byte set for each that was loaded.
uint32_t add_tag_reader(Job& job, const launch::BoundLaunch& launch, const sim::Program& program,
                        const TagLoads& loads) {
  const uint32_t tags = add_buffer(job, {.name = "tags", .bytes = 8 * threads_of(launch)});
  const uint32_t marks = add_buffer(job, {.name = "marks", .bytes = threads_of(launch)});
  std::set<uint32_t> stores;
  for (size_t index = 0; index < program.memory_instructions.size(); ++index) {
    const events::MemoryInstruction& memory_instruction = program.memory_instructions[index];
    if (memory_instruction.function == launch.kernel.function &&
        memory_instruction.operation != events::Operation::load &&
        memory_instruction.operation != events::Operation::atomic &&
        (program.instruction_uses[index].reaches & sim::origin::kLocal) == 0) {
      stores.insert(memory_instruction.index);
    }
  }

  KernelBuilder builder(job, launch);
  const ptx::Operand thread = builder.own_thread();
  const ptx::Operand tag_address = KernelBuilder::at(builder.element(tags, thread, 8));
  const ptx::Operand mark_address = KernelBuilder::at(builder.element(marks, thread, 1));
  builder.append(launch, std::nullopt, [&](uint32_t index, const ptx::Instruction& instruction) {
    if (!stores.contains(index)) builder.add(instruction);
    if (!loads.contains(index)) return;
    const ptx::Operand& loaded = instruction.operands[0];
    const ptx::Operand& tag =
        loaded.kind == ptx::Operand::Kind::vector ? loaded.items[loads.at(index)] : loaded;
    const uint32_t bytes = std::min(8U, ptx::bytes_of(instruction.types().front()));
    builder.add(fmt::format("st.global.b{}", 8 * bytes), {tag_address, tag}, instruction.guard);
    builder.add("st.global.u8", {mark_address, KernelBuilder::number(1)}, instruction.guard);
    builder.add("ret", {}, instruction.guard);
  });
  job.workload.launches.push_back(builder.finish());
  return tags;
}

struct JobOrder {
  std::vector<int32_t> jobs;
  std::vector<report::TagGroup> groups;
  std::vector<report::Gain> effects;
};

/// The sectors of a request in which each thread takes its own 4-byte element.
double sectors_per_request(const std::vector<int32_t>& jobs) {
  constexpr int32_t kInSector = kSectorBytes / 4;
  uint64_t sectors = 0;
  for (size_t slot = 0; slot < jobs.size(); ++slot) {
    const bool is_new = slot % kWarpSize == 0 || jobs[slot] / kInSector != jobs[slot - 1] / kInSector;
    sectors += jobs[slot] != kNoJob && is_new ? 1 : 0;
  }
  return static_cast<double>(sectors * kWarpSize) / static_cast<double>(jobs.size());
}

JobOrder order_by_tag(const Spec& spec, const launch::BoundLaunch& launch, const std::vector<std::byte>& tags,
                      const std::vector<std::byte>& marks) {
  // Threads with no tag come last.
  std::map<std::pair<bool, uint64_t>, std::vector<int32_t>> groups;
  const uint64_t block = volume(launch.block);
  double mixed_warps = 0;
  bool is_mixed = false;
  const std::vector<int32_t>* last = nullptr;
  for (uint64_t thread = 0; thread < marks.size(); ++thread) {
    uint64_t tag = 0;
    std::memcpy(&tag, &tags[8 * thread], sizeof tag);
    std::vector<int32_t>& group = groups[{marks[thread] == std::byte{0}, tag}];
    group.push_back(static_cast<int32_t>(thread));
    if (groups.size() > kMaxTags) {
      spec.refuse(
          fmt::format("the threads read more than {} different values from '{}', so it holds no type tags",
                      kMaxTags, spec.name));
    }
    if (thread % block % kWarpSize == 0) {
      is_mixed = false;
    } else if (last != &group && !std::exchange(is_mixed, true)) {
      ++mixed_warps;
    }
    last = &group;
  }

  JobOrder order;
  for (const auto& [key, threads] : groups) {
    order.groups.push_back({key.first ? std::nullopt : std::optional(key.second), threads.size()});
    order.jobs.insert(order.jobs.end(), threads.begin(), threads.end());
    order.jobs.resize(sim::round_up(order.jobs.size(), kWarpSize), kNoJob);
  }
  const auto in_order = static_cast<double>(std::min<uint64_t>(block, kWarpSize)) * 4 / kSectorBytes;
  order.effects = {{"warps_of_mixed_tags", mixed_warps, 0},
                   {"sectors_per_word_request", std::ceil(in_order), sectors_per_request(order.jobs)}};
  return order;
}

std::map<size_t, JobOrder> find_orders(const Request& request, const Job& job,
                                       const std::vector<PlannedLaunch>& plan,
                                       const std::map<size_t, TagLoads>& loads) {
  // Each reader goes before its launch, and finds the tags as the earlier launches leave them.
  Job reading = job;
  reading.workload.launches.clear();
  std::map<size_t, uint32_t> tags;
  sim::BufferSet wanted = 0;
  for (size_t index = 0; index <= loads.rbegin()->first; ++index) {
    const launch::BoundLaunch& launch = job.workload.launches[index];
    if (loads.contains(index)) {
      tags[index] = add_tag_reader(reading, launch, plan[index].program, loads.at(index));
      wanted |= sim::origin::of_buffer(tags[index]) | sim::origin::of_buffer(tags[index] + 1);
    }
    reading.workload.launches.push_back(launch);
  }
  std::map<size_t, ObservedLaunch> none;
  const auto gpu = rehearse(request, reading, plan_launches(reading, wanted), none,
                            threads_for(request.options, job.device), wanted);
  std::map<size_t, JobOrder> orders;
  for (const auto& [index, buffer] : tags)
    orders[index] =
        order_by_tag(request.spec, job.workload.launches[index], gpu->read(buffer), gpu->read(buffer + 1));
  return orders;
}

uint32_t add_job_order(Job& job, const std::vector<int32_t>& jobs) {
  std::string name = "job_order";
  for (int number = 2; job.workload.find_buffer(name); ++number) name = fmt::format("job_order.{}", number);
  const auto fill = [jobs = std::make_shared<const std::vector<int32_t>>(jobs)](std::span<std::byte> bytes) {
    std::ranges::copy(std::as_bytes(std::span(*jobs)), bytes.begin());
  };
  return add_buffer(job, {.name = name, .bytes = 4 * jobs.size(), .element_type = "i32", .fill = fill});
}

launch::BoundLaunch reordered(Job& job, const launch::BoundLaunch& launch, uint32_t order, uint64_t jobs) {
  KernelBuilder builder(job, launch);
  const auto block = static_cast<uint32_t>(sim::round_up(volume(launch.block), kWarpSize));
  builder.launch().block = {block, 1, 1};
  builder.launch().grid = {static_cast<uint32_t>((jobs + block - 1) / block), 1, 1};
  const ptx::Operand slot = builder.own_thread();
  builder.add("ret", {},
              builder.compute("setp.ge.u32", ptx::Type::pred, {slot, KernelBuilder::number(jobs)}));
  const ptx::Operand address = KernelBuilder::at(builder.element(order, slot, 4));
  builder.append(launch, builder.compute("ld.global.nc.u32", ptx::Type::b32, {address}));
  return builder.finish();
}

void check_reorderable(const Spec& spec, const Job& job, const launch::BoundLaunch& launch,
                       const sim::Program& program) {
  if (const auto tie = cooperation_in(job.source.module, program)) {
    spec.refuse(fmt::format("moving the threads of {} to other warps would change its result: {}",
                            launch.kernel.name, *tie));
  }
  if (const auto obstacle = obstacle_in_callees(job.source.module, program)) spec.refuse(*obstacle);
  if (threads_of(launch) > kMaxReorderedThreads)
    spec.refuse(
        fmt::format("at most {} threads can be reordered", report::with_commas(kMaxReorderedThreads)));
}

}  // namespace

void apply_reordering(const Request& request, Variant& variant) {
  const Spec& spec = request.spec;
  Job& job = variant.job;
  const uint32_t buffer = request.buffer_in(job.workload);
  const std::vector<PlannedLaunch> plan = plan_launches(job, 0);

  // Launches that branch on the tags are reordered; failing any, those that load them.
  std::map<size_t, TagLoads> loads;
  for (size_t index = 0; index < plan.size(); ++index) {
    if (TagLoads found = tag_loads_of(plan[index].program, buffer); !found.empty())
      loads[index] = std::move(found);
  }
  const auto ignores_tags = [&](const auto& entry) {
    return (plan[entry.first].program.deciding & sim::origin::of_buffer(buffer)) == 0;
  };
  if (!std::ranges::all_of(loads, ignores_tags)) std::erase_if(loads, ignores_tags);
  if (loads.empty()) spec.refuse(fmt::format("no kernel loads a tag from '{}' in its own body", spec.name));
  for (const auto& [index, found] : loads)
    check_reorderable(spec, job, job.workload.launches[index], plan[index].program);

  std::vector<int32_t> last_jobs;
  uint32_t order_buffer = 0;
  for (auto& [index, order] : find_orders(request, job, plan, loads)) {
    if (order.jobs != last_jobs) order_buffer = add_job_order(job, order.jobs);
    const launch::BoundLaunch original = job.workload.launches[index];
    job.workload.launches[index] = reordered(job, original, order_buffer, order.jobs.size());
    variant.launches[index].what_ifs.push_back(
        {.spec = fmt::format("reorder:{}", spec.name),
         .description = fmt::format("The threads are in {} by their tag in '{}', each padded to whole warps. "
                                    "Each loads its job from '{}'.",
                                    report::counted(order.groups.size(), "group"), spec.name,
                                    job.workload.buffers[order_buffer].name),
         .groups = std::move(order.groups),
         .effects = std::move(order.effects)});
    last_jobs = std::move(order.jobs);
  }
}

}  // namespace warpglass::whatif
