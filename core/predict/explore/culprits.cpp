#include "core/predict/explore/culprits.h"

#include <algorithm>
#include <bit>
#include <map>

#include "core/predict/explore/culprit_recorder.h"
#include "core/sim/machine/memory.h"

namespace warpglass::explore {

CulpritRecorder::CulpritRecorder(const Question& question, report::CacheLevel level)
    : launch_(question.launch), level_(level), time_(question.query.time) {
  for (uint32_t buffer = 0; buffer < launch_.buffers.size(); ++buffer) {
    if (launch_.buffers[buffer].bytes != 0)
      buffer_starts_.emplace_back(launch_.buffers[buffer].first_line, buffer);
  }
  buffer_starts_.emplace_back(sim::kFirstLocalLine, launch_.buffers.size());
  std::ranges::sort(buffer_starts_);
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> firsts;
  for (const events::MemoryInstruction& instruction : launch_.memory_instructions) {
    const events::SourceLocation& at = launch_.locations[instruction.location];
    locations_.push_back(firsts.try_emplace({at.file, at.line}, instruction.location).first->second);
  }
}

void CulpritRecorder::on_request(const SeenRequest& seen) {
  if (level_ != report::CacheLevel::l1) return;
  for (size_t i = 0; i < seen.lines.size(); ++i)
    on_access(seen.sm, seen.request, seen.lines[i], seen.touches[i]);
}

void CulpritRecorder::on_l2(const events::L2Access& access, const analysis::Touch& touch) {
  if (level_ == report::CacheLevel::l2) on_access(0, access, access, touch);
}

bool CulpritRecorder::is_done(events::Cycle now) const { return time_ && has_passed(*time_, now); }

void CulpritRecorder::finish(report::Detail& detail, std::optional<events::Cycle> ends_at) {
  sum_up();
  if (ends_at && !is_done(*ends_at)) found_.ends_at = ends_at;
  detail.culprits = std::make_shared<const report::Culprits>(std::move(found_));
}

uint32_t CulpritRecorder::buffer_of(events::LineId line) const {
  const auto after = std::ranges::upper_bound(buffer_starts_, std::pair(line, UINT32_MAX));
  return (after == buffer_starts_.begin() ? after : after - 1)->second;
}

std::string CulpritRecorder::name_of(uint32_t buffer) const {
  return buffer < launch_.buffers.size() ? launch_.buffers[buffer].name : "local memory";
}

report::ByteRange CulpritRecorder::bytes_of(events::LineId line, events::SectorMask sectors) const {
  const uint32_t buffer = buffer_of(line);
  const events::LineId first =
      buffer < launch_.buffers.size() ? launch_.buffers[buffer].first_line : sim::kFirstLocalLine;
  const uint64_t start = uint64_t{line - first} * kLineBytes;
  const uint32_t touched = sectors != 0 ? sectors : (1U << kSectorsPerLine) - 1;
  return {name_of(buffer), start + uint64_t{kSectorBytes} * std::countr_zero(touched),
          start + uint64_t{kSectorBytes} * std::bit_width(touched)};
}

report::LineOfSource CulpritRecorder::source_at(uint32_t location) const {
  return {launch_.locations[location].file, launch_.locations[location].line};
}

void CulpritRecorder::mark(const SectorsByLine& lines) {
  std::map<uint32_t, std::vector<uint64_t>> by_buffer;
  for (const auto& [line, sectors] : lines) {
    const uint32_t buffer = buffer_of(line);
    if (buffer == launch_.buffers.size()) continue;
    const uint64_t first = uint64_t{line - launch_.buffers[buffer].first_line} * kSectorsPerLine;
    events::for_each_bit(sectors, [&](uint32_t sector) { by_buffer[buffer].push_back(first + sector); });
  }
  for (auto& [buffer, sectors] : by_buffer) {
    std::ranges::sort(sectors);
    found_.marks.push_back({name_of(buffer), std::move(sectors)});
  }
}

std::unique_ptr<Recorder> new_culprit_recorder(const Question& question) {
  const report::Query& query = question.query;
  if (query.sets && question.kernel.sets) return new_set_recorder(question, *query.sets);
  return query.bin ? new_bin_recorder(question, *query.bin) : nullptr;
}

}  // namespace warpglass::explore
