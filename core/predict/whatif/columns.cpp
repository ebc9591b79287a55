#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>

#include "core/predict/whatif/rehearsal.h"
#include "core/report/document/readable.h"

// Structure of arrays, after Springer and Masuhara (Ikra, ARRAY 2016).
namespace warpglass::whatif {
namespace {

constexpr int64_t kLargestRecord = 1 << 16;
constexpr size_t kMaxReportedFields = 256;

/// Enough to see each field that matters, and few enough to cost little beside the prediction.
constexpr uint64_t kFewestSurveyedBlocks = 16;
constexpr uint64_t kMaxSurveyedBlocks = 256;

/// Watches one launch's accesses to one buffer.
class Survey final : public events::Unobserved {
 public:
  struct Use {
    uint64_t loads = 0;
    uint64_t stores = 0;
  };

  /// With a record of 0 it looks for the record's size, and otherwise for its fields, in the first `blocks`.
  Survey(const sim::Program& program, uint32_t buffer, int64_t record, uint64_t watched)
      : blocks(watched),
        program_(program),
        buffer_(buffer),
        record_(record),
        strides_(program.memory_instructions.size()) {}

  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    for (const events::Request& request : batch.requests) {
      if (request.space != events::Space::global || request.buffer != buffer_) continue;
      if (batch.blocks[request.slot] < blocks) record_ == 0 ? note_stride(request) : note_fields(request);
    }
  }

  /// The greatest common divisor of the distances between lanes, over the instructions whose lanes skip
  /// bytes.
  int64_t stride() const {
    int64_t common = 0;
    for (size_t instruction = 0; instruction < strides_.size(); ++instruction) {
      if (strides_[instruction] > program_.memory_instructions[instruction].element_bytes)
        common = std::gcd(common, strides_[instruction]);
    }
    return common;
  }

  uint64_t blocks;
  std::map<uint32_t, std::vector<Use>> uses;  ///< By an element's size, then by its offset in the record.

 private:
  void note_stride(const events::Request& request) {
    const events::Shape& shape = *request.shape;
    int64_t& stride = strides_[request.instruction];
    events::for_each_bit(shape.mask, [&](uint32_t lane) {
      const int64_t distance = shape.offsets[lane] - shape.lowest;
      if (stride == 0 || distance % stride != 0) stride = std::gcd(stride, distance);
    });
  }

  void note_fields(const events::Request& request) {
    const events::Shape& shape = *request.shape;
    const events::MemoryInstruction& instruction = program_.memory_instructions[request.instruction];
    const uint32_t element = std::min(instruction.element_bytes, shape.width);
    std::vector<Use>& of_size = uses[element];
    of_size.resize(record_);
    for (uint32_t from = 0; from < shape.width; from += element) {
      if (events::is_unread(instruction.unread_bytes, from, element)) continue;
      events::for_each_bit(shape.mask, [&](uint32_t lane) {
        Use& use = of_size[(request.origin + shape.offsets[lane] + from) % record_];
        ++(request.operation == events::Operation::load ? use.loads : use.stores);
      });
    }
  }

  const sim::Program& program_;
  uint32_t buffer_;
  int64_t record_;
  std::vector<int64_t> strides_;
};

using Surveys = std::map<size_t, Survey>;  ///< By launch.

/// Watches a corner of the first launch of each kernel.
Surveys survey_launches(const Request& request, const Job& job, const std::vector<PlannedLaunch>& plan,
                        const std::vector<size_t>& launches, int64_t record) {
  const uint32_t buffer = request.buffer_in(job.workload);
  Surveys surveys;
  std::map<size_t, ObservedLaunch> observed;
  std::set<uint32_t> kernels;
  for (size_t index : launches) {
    const launch::BoundLaunch& launch = job.workload.launches[index];
    if (!kernels.insert(launch.kernel.function).second) continue;
    const uint64_t share = record == 0 ? 0 : volume(launch.grid) / 8;
    const Dim3 corner = corner_of(launch.grid, std::clamp(share, kFewestSurveyedBlocks, kMaxSurveyedBlocks));
    Survey& survey =
        surveys.try_emplace(index, plan[index].program, buffer, record, volume(corner)).first->second;
    observed[index] = {&survey, corner};
  }
  rehearse(request, job, plan, observed, 1);
  return surveys;
}

/// How far all the blocks of a launch reach into a buffer, and their widest element there.
class Extent final : public EveryBlock {
 public:
  Extent(const sim::Program& program, uint32_t buffer) : program_(program), buffer_(buffer) {}

  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    for (const events::Request& request : batch.requests) note(request, 0);
  }

  void observe(unsigned /*worker*/, const sim::BlockClass& /*blocks*/,
               const sim::RepeatedRequest& request) override {
    int64_t further = 0;
    for (const auto& [stride, count, steps] : request.repeats)
      further += std::max<int64_t>(stride, 0) * static_cast<int64_t>(count - 1);
    note(request, further);
  }

  int64_t end = 0;
  uint32_t widest = 1;

 private:
  void note(const events::Request& request, int64_t further) {
    if (request.space != events::Space::global || request.buffer != buffer_) return;
    const std::scoped_lock lock(mutex_);
    end = std::max(end, request.origin + request.shape->end + further);
    widest = std::max<uint32_t>(
        widest,
        std::min(program_.memory_instructions[request.instruction].element_bytes, request.shape->width));
  }

  const sim::Program& program_;
  uint32_t buffer_;
  std::mutex mutex_;
};

bool may_straddle_records(const sim::Program& program, uint32_t buffer, int64_t record) {
  for (size_t instruction = 0; instruction < program.memory_instructions.size(); ++instruction) {
    if ((program.instruction_uses[instruction].reaches & sim::origin::of_buffer(buffer)) != 0 &&
        record % std::max<int64_t>(program.memory_instructions[instruction].element_bytes, 1) != 0)
      return true;
  }
  return false;
}

/// The buffer's size, which for an `auto` buffer is as far as any block reaches. Refuses records that any
/// block's elements would straddle.
int64_t checked_size(const Request& request, const Job& job, const std::vector<PlannedLaunch>& plan,
                     const std::vector<size_t>& launches, int64_t record) {
  const uint32_t buffer = request.buffer_in(job.workload);
  const auto& bytes = job.workload.buffers[buffer].bytes;
  std::map<size_t, Extent> extents;
  std::map<size_t, EveryBlock*> observers;
  for (size_t index : launches) {
    if (!bytes || may_straddle_records(plan[index].program, buffer, record))
      observers[index] = &extents.try_emplace(index, plan[index].program, buffer).first->second;
  }
  if (!observers.empty()) rehearse_every_block(request, job, plan, observers);
  int64_t end = 0;
  for (const auto& [launch, extent] : extents) {
    end = std::max(end, extent.end);
    if (record % extent.widest == 0) continue;
    request.spec.refuse(fmt::format("'{}' is accessed {} bytes at a time, so its records cannot have {}",
                                    request.spec.name, extent.widest, record));
  }
  return static_cast<int64_t>(bytes.value_or(end));
}

/// The size of the field that starts at `offset`: no element that was seen starts or ends inside it. Bytes
/// that nothing was seen to touch are taken for words.
uint32_t field_at(const Surveys& surveys, uint32_t record, uint32_t offset) {
  constexpr uint32_t kWord = 4;
  std::optional<uint32_t> bytes;
  uint32_t limit = 1U << std::countr_zero(offset | record | kSectorBytes);
  for (const auto& [launch, survey] : surveys) {
    for (const auto& [size, uses] : survey.uses) {
      const auto is_used = [&](uint32_t at) { return uses[at].loads + uses[at].stores != 0; };
      if (is_used(offset / size * size)) bytes = std::min(size, bytes.value_or(size));
      for (uint32_t inside = size; inside < limit; inside += size) {
        if (is_used(offset + inside)) limit = std::bit_floor(inside);
      }
    }
  }
  return std::min(limit, bytes.value_or(kWord));
}

std::vector<report::RecordField> heat_of(const Survey& survey, const events::Relayout& layout) {
  std::vector<report::RecordField> fields;
  double all = 0;
  const auto is_cold = [](const report::RecordField& field) {
    return field.loads_pct + field.stores_pct == 0;
  };
  for (const events::Relayout::Part& part : layout.parts) {
    report::RecordField field{part.start, part.bytes};
    for (const auto& [size, uses] : survey.uses) {
      const Survey::Use& use = uses[part.start - part.start % size];
      field.loads_pct += static_cast<double>(use.loads);
      field.stores_pct += static_cast<double>(use.stores);
    }
    all += field.loads_pct + field.stores_pct;
    const bool is_full = fields.size() == kMaxReportedFields;
    if (!is_full && (fields.empty() || !is_cold(field) || !is_cold(fields.back()))) {
      fields.push_back(field);
      continue;
    }
    fields.back().bytes += field.bytes;
    fields.back().loads_pct += field.loads_pct;
    fields.back().stores_pct += field.stores_pct;
  }
  for (report::RecordField& field : fields) {
    field.loads_pct *= 100 / std::max(all, 1.0);
    field.stores_pct *= 100 / std::max(all, 1.0);
  }
  return fields;
}

}  // namespace

void apply_columns(const Request& request, Variant& variant) {
  const Spec& spec = request.spec;
  Job& job = variant.job;
  const uint32_t index = request.buffer_in(job.workload);
  const std::vector<PlannedLaunch> plan = plan_launches(job, 0);
  std::vector<size_t> launches;
  for (size_t launch = 0; launch < plan.size(); ++launch) {
    if ((reach_of(plan[launch].program) & sim::origin::of_buffer(index)) != 0) launches.push_back(launch);
  }
  if (launches.empty()) spec.refuse(fmt::format("no launch accesses '{}'", spec.name));

  int64_t record = spec.numbers.empty() ? 0 : spec.numbers[0];
  if (spec.numbers.empty()) {
    for (const auto& [launch, survey] : survey_launches(request, job, plan, launches, 0))
      record = std::gcd(record, survey.stride());
  }
  if (record == 0 || record > kLargestRecord) {
    spec.refuse(
        fmt::format("the accesses to '{0}' show no records; give their size, as in soa:{0}:32", spec.name));
  }
  const int64_t bytes = checked_size(request, job, plan, launches, record);
  const Surveys surveys = survey_launches(request, job, plan, launches, record);

  std::vector<uint32_t> fields;
  for (uint32_t offset = 0; offset < record; offset += fields.back())
    fields.push_back(field_at(surveys, record, offset));
  launch::Buffer& buffer = job.workload.buffers[index];
  const int64_t records = (bytes + record - 1) / record;
  const events::Relayout layout = events::Relayout::columns(fields, records);
  if (buffer.bytes) buffer.spare_bytes = layout.moved_end() - bytes;

  std::map<uint32_t, report::WhatIf> of_kernel;
  for (size_t launch : launches) {
    report::WhatIf& what_if = of_kernel[job.workload.launches[launch].kernel.function];
    if (const auto survey = surveys.find(launch); survey != surveys.end()) {
      what_if = {fmt::format("soa:{}:{}", spec.name, record),
                 fmt::format("'{}' is one array for each field of its {} of {} bytes. The {} from the "
                             "accesses of {}.",
                             spec.name, report::counted(records, "record"), record,
                             spec.numbers.empty() ? "size and the fields come" : "fields come",
                             report::counted(survey->second.blocks, "block")),
                 heat_of(survey->second, layout)};
    }
    variant.launches[launch].changes.buffers[index] = layout;
    variant.launches[launch].what_ifs.push_back(what_if);
  }
}

}  // namespace warpglass::whatif
