#include "core/predict/whatif/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "core/base/errors.h"
#include "core/launch/element.h"
#include "core/predict/whatif/kernel_builder.h"
#include "core/predict/whatif/spec.h"
#include "core/report/derived.h"

namespace warpglass::whatif {
namespace {

constexpr size_t kMaxTagsInWarp = 8;
constexpr uint64_t kMaxBytesWorthReading = uint64_t{256} << 20;

const report::Access* access_of(const report::Kernel& kernel, const events::MemoryInstruction& instruction) {
  for (const report::Line& line : kernel.lines) {
    const auto found = std::ranges::find(line.accesses, instruction.ptx_line, &report::Access::ptx_line);
    if (found != line.accesses.end() && found->space == "global") return &*found;
  }
  return nullptr;
}

/// Whether one warp's lanes loaded few different values, as they would of type tags.
bool loads_tags(const report::Access& access, uint32_t from, uint32_t bytes,
                const std::vector<std::byte>& contents) {
  std::set<uint64_t> values;
  size_t lanes = 0;
  for (const int64_t offset : access.example.offsets) {
    uint64_t value = 0;
    if (offset < 0 || static_cast<uint64_t>(offset) + from + bytes > contents.size()) continue;
    std::memcpy(&value, &contents[offset + from], std::min<size_t>(bytes, sizeof value));
    values.insert(value);
    ++lanes;
  }
  return values.size() <= kMaxTagsInWarp && values.size() < lanes;
}

std::optional<std::string> reordering_for(const Job& job, const sim::Program& program, const sim::Gpu& gpu,
                                          const report::Kernel& kernel, const report::Finding& finding) {
  const auto& buffers = job.workload.buffers;
  for (size_t index = 0; index < program.memory_instructions.size(); ++index) {
    const events::MemoryInstruction& instruction = program.memory_instructions[index];
    const sim::InstructionUse& use = program.instruction_uses[index];
    const events::SourceLocation& branch = program.locations[use.branch_location];
    if (use.first_branch == sim::kNoOp || branch.line != finding.line || branch.file != finding.file ||
        instruction.function != program.functions.front().ptx_function) {
      continue;
    }
    const report::Access* access = access_of(kernel, instruction);
    if (access == nullptr) continue;
    const size_t buffer = job.workload.find_buffer(access->buffer).value_or(buffers.size());
    if (buffer == buffers.size() || use.reaches != sim::origin::of_buffer(buffer) ||
        buffers[buffer].bytes.value_or(UINT64_MAX) > kMaxBytesWorthReading) {
      continue;
    }
    // Reordering takes the buffer's value that decides the earliest branch for the tag.
    const auto comes_first = [&](const sim::InstructionUse& other) {
      return other.reaches == use.reaches && other.first_branch < use.first_branch;
    };
    if (std::ranges::any_of(program.instruction_uses, comes_first)) continue;
    if (cooperation_in(job.source.module, program) || obstacle_in_callees(job.source.module, program) ||
        !loads_tags(*access, use.deciding_element * instruction.element_bytes, instruction.element_bytes,
                    gpu.read(buffer))) {
      return std::nullopt;
    }
    return fmt::format("reorder:{}", access->buffer);
  }
  return std::nullopt;
}

/// The bytes of a buffer's row, from its shape or else from the step between lanes; 0 if neither tells.
uint64_t row_of(const launch::Workload& workload, const report::Access& access) {
  const std::optional<uint32_t> found = workload.find_buffer(access.buffer);
  if (!found) return 0;
  const launch::Buffer& buffer = workload.buffers[*found];
  if (buffer.shape.size() > 1) return buffer.shape.back() * launch::element_named(buffer.element_type).bytes;
  const std::vector<int64_t>& offsets = access.example.offsets;
  const bool is_regular = offsets[0] >= 0 && offsets[2] - offsets[1] == offsets[1] - offsets[0];
  return is_regular && offsets[1] - offsets[0] >= events::kLineBytes ? offsets[1] - offsets[0] : 0;
}

/// Rows that start inside a sector are rounded up; rows that crowd a set get one more line.
void advise_pitch(const launch::Workload& workload, const report::Kernel& kernel, report::Finding& finding) {
  const auto line = report::find_line(kernel, finding.file, finding.line);
  if (!line) return;
  for (const report::Access& access : kernel.lines[*line].accesses) {
    if (access.space != "global" ||
        finding.message.find(fmt::format("'{}'", access.buffer)) == std::string::npos)
      continue;
    const uint64_t row = row_of(workload, access);
    if (row == 0 || row > uint64_t{1} << 30) continue;
    if (finding.rule == "set_conflict" && row % (2 * events::kLineBytes) == 0) {
      finding.what_if = fmt::format("pad:{}:{}:{}", access.buffer, row, events::kLineBytes);
      return;
    }
    const int64_t first = access.example.offsets[0];
    if (finding.rule != "misaligned" || row % events::kSectorBytes == 0 || first < 0 ||
        first % row % events::kSectorBytes != 0) {
      continue;
    }
    finding.what_if =
        fmt::format("pad:{}:{}:{}", access.buffer, row, sim::round_up(row, events::kSectorBytes) - row);
    const auto buffer = std::ranges::find(kernel.buffers, access.buffer, &report::Buffer::name);
    if (buffer == kernel.buffers.end()) return;
    const double before = kernel.counters.at(report::counter::kGlobalSectors);
    finding.gain = {report::counter::kGlobalSectors, before,
                    before - report::excess_bytes(buffer->counters) / events::kSectorBytes};
    return;
  }
}

bool can_be_added(const report::Kernel& kernel, const std::string& what_if) {
  std::vector<std::string> specs{what_if};
  for (const report::WhatIf& applied : kernel.what_ifs.value_or(std::vector<report::WhatIf>{}))
    specs.push_back(applied.spec);
  try {
    parse_specs(specs);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void advise(const Job& job, const launch::BoundLaunch& launch, const sim::Program& program,
            const sim::Gpu& gpu, report::Kernel& kernel) {
  if (!kernel.findings) return;
  for (report::Finding& finding : *kernel.findings) {
    if (finding.rule == "divergence") finding.what_if = reordering_for(job, program, gpu, kernel, finding);
    if (finding.rule == "misaligned" || finding.rule == "set_conflict")
      advise_pitch(job.workload, kernel, finding);
    if (finding.rule == "working_set" && launch.grid[0] > 8 && launch.grid[1] > 1 &&
        finding.message.find("of L2's") != std::string::npos) {
      finding.what_if = "blocks:tiles:8:8";
    }
    if (finding.what_if && !can_be_added(kernel, *finding.what_if)) finding.what_if.reset();
    if (!finding.what_if) finding.gain.reset();
  }
}

}  // namespace warpglass::whatif
