#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/predict/whatif/variant.h"

namespace warpglass::whatif {
namespace {

/// The widest element of the accesses that are sure to reach that memory.
uint32_t widest_element_in(const sim::Program& program, sim::BufferSet memory) {
  uint32_t widest = 1;
  for (size_t instruction = 0; instruction < program.memory_instructions.size(); ++instruction) {
    if (program.instruction_uses[instruction].reaches == memory)
      widest = std::max<uint32_t>(widest, program.memory_instructions[instruction].element_bytes);
  }
  return widest;
}

void check_alignment(const Spec& spec, uint32_t element) {
  if (spec.numbers[0] % element == 0 && spec.numbers[1] % element == 0) return;
  spec.refuse(
      fmt::format("'{}' is accessed {} bytes at a time, so other rows would be misaligned: the row and "
                  "its padding must be multiples of {}",
                  spec.name, element, element));
}

report::WhatIf describe_padding(const Spec& spec) {
  return {fmt::format("pad:{}:{}:{}", spec.name, spec.numbers[0], spec.numbers[1]),
          fmt::format("The rows of '{}' are {} bytes apart instead of {}.", spec.name,
                      spec.numbers[0] + spec.numbers[1], spec.numbers[0])};
}

/// The same for one shared array.
uint32_t widest_element_of_array(const sim::Program& program, const events::SharedArray& array) {
  uint32_t widest = 1;
  for (size_t instruction = 0; instruction < program.memory_instructions.size(); ++instruction) {
    const sim::InstructionUse& use = program.instruction_uses[instruction];
    if (use.shared_array == array.offset ||
        (use.reaches == sim::origin::kShared && program.shared_arrays.size() == 1))
      widest = std::max<uint32_t>(widest, program.memory_instructions[instruction].element_bytes);
  }
  return widest;
}

void pad_buffer(const Request& request, const std::vector<PlannedLaunch>& plan, Variant& variant) {
  const Spec& spec = request.spec;
  const uint32_t index = request.buffer_in(variant.job.workload);
  launch::Buffer& buffer = variant.job.workload.buffers[index];
  const auto bytes = static_cast<int64_t>(buffer.bytes.value_or(launch::kMaxBufferBytes));
  const auto rows = static_cast<uint64_t>(bytes + spec.numbers[0] - 1) / spec.numbers[0];
  if (buffer.bytes ? rows > launch::kMaxBufferBytes / spec.numbers[1] : spec.numbers[1] > spec.numbers[0]) {
    spec.refuse(buffer.bytes ? "the padded buffer would be larger than any device's memory"
                             : "an `auto` buffer can at most be doubled; give it a size");
  }
  if (buffer.bytes) buffer.spare_bytes = rows * spec.numbers[1];

  bool is_used = false;
  for (size_t launch = 0; launch < plan.size(); ++launch) {
    if ((reach_of(plan[launch].program) & sim::origin::of_buffer(index)) == 0) continue;
    is_used = true;
    check_alignment(spec, widest_element_in(plan[launch].program, sim::origin::of_buffer(index)));
    variant.launches[launch].changes.buffers[index] =
        events::Relayout::padded(0, bytes, 0, spec.numbers[0], spec.numbers[1]);
    variant.launches[launch].what_ifs.push_back(describe_padding(spec));
  }
  if (!is_used) spec.refuse(fmt::format("no launch accesses '{}'", spec.name));
}

}  // namespace

void apply_padding(const Request& request, Variant& variant) {
  const Spec& spec = request.spec;
  const std::vector<PlannedLaunch> plan = plan_launches(variant.job, 0);
  std::set<std::string> arrays;
  for (size_t launch = 0; launch < plan.size(); ++launch) {
    const sim::Program& program = plan[launch].program;
    for (const events::SharedArray& array : program.shared_arrays) {
      arrays.insert(array.name);
      if (array.name != spec.name) continue;
      check_alignment(spec, widest_element_of_array(program, array));
      Variant::LaunchChanges& changed = variant.launches[launch];
      if (changed.changes.padded_arrays.insert({spec.name, {spec.numbers[0], spec.numbers[1]}}).second)
        changed.what_ifs.push_back(describe_padding(spec));
    }
  }
  if (arrays.contains(spec.name)) return;
  const launch::Workload& workload = variant.job.workload;
  if (!workload.find_buffer(spec.name)) {
    spec.reject(fmt::format("there is no '{}'; the shared arrays are {}, and the buffers are {}", spec.name,
                            arrays.empty() ? "none" : joined({arrays.begin(), arrays.end()}),
                            workload.buffer_names()));
  }
  pad_buffer(request, plan, variant);
}

}  // namespace warpglass::whatif
