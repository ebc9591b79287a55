#include "core/analysis/findings/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/analysis/traffic.h"
#include "core/report/derived.h"

namespace warpglass::analysis {
namespace {

using events::Operation;
using events::Space;

CacheLevel cache_level(const char* name, const Cells<CacheSums>& cells, const events::Cache& geometry) {
  CacheLevel level{name, cells, geometry};
  for (const auto& [key, sums] : cells)
    level.sectors += std::reduce(sums.sectors.begin(), sums.sectors.end());
  return level;
}

uint64_t lane_stride_if_rows(const report::Access& access) {
  const std::vector<int64_t>& offsets = access.example.offsets;
  const bool is_regular = offsets[0] >= 0 && offsets[2] - offsets[1] == offsets[1] - offsets[0];
  return is_regular && offsets[1] - offsets[0] >= kLineBytes ? offsets[1] - offsets[0] : 0;
}

}  // namespace

std::string LineRequests::cost_text() const {
  const char* verb = operation == Operation::load    ? "Loads from"
                     : operation == Operation::store ? "Stores to"
                                                     : "Atomics on";
  const bool is_shared = key.space == Space::shared;
  const uint64_t count = is_shared ? sums.requests : sums.requests_reaching(key.space);
  return fmt::format("{} '{}' take {:.3g} {} per request, against an ideal of {:.3g}", verb, memory,
                     ratio(sums.actual, count), is_shared ? "wavefronts" : "sectors",
                     ratio(sums.ideal, count));
}

std::string LineRequests::stride_text() const {
  const RequestSums::Worst& worst = sums.worst;
  std::map<int64_t, uint32_t> strides;
  for (uint32_t lane = 1; lane < kWarpSize; ++lane) {
    if (worst.offsets[lane] >= 0 && worst.offsets[lane - 1] >= 0)
      ++strides[worst.offsets[lane] - worst.offsets[lane - 1]];
  }
  const auto commonest =
      std::ranges::max_element(strides, {}, [](const auto& stride) { return stride.second; });
  if (commonest == strides.end() || commonest->second < kWarpSize / 4) return "the lanes are scattered";
  if (std::abs(commonest->first) <= worst.width) return "the lanes fall in several separate runs";
  return fmt::format("neighbouring lanes are {} bytes apart", std::abs(commonest->first));
}

Evidence::Evidence(const Totals& counted, const report::Kernel& tabulated, const WhatIfFacts* known)
    : totals(counted),
      kernel(tabulated),
      facts(known),
      l1(cache_level("L1", counted.l1, counted.launch.l1)),
      l2(cache_level("L2", counted.l2, counted.launch.l2)) {
  std::map<std::tuple<uint32_t, std::string, Operation>, LineRequests> by_line;
  for (const auto& [key, sums] : totals.requests) {
    const events::MemoryInstruction& instruction = totals.launch.memory_instructions[key.owner];
    const Operation operation =
        instruction.operation == Operation::reduction ? Operation::atomic : instruction.operation;
    traffic_bytes += bytes_of(key.space, sums.actual);
    const std::string memory = totals.memory_name(key, &sums);
    // A fragment's lanes are laid out by the hardware, not by the user.
    const bool is_fragment = instruction.form == events::Form::matrix && key.space == Space::global;
    const bool is_locking = operation == Operation::atomic &&
                            std::ranges::count(kernel.lock_tables, memory, &report::LockTable::buffer) != 0;
    if (instruction.form == events::Form::mbarrier || is_fragment || is_locking) continue;
    LineRequests& line = by_line[{instruction.location, memory, operation}];
    line = {instruction.location, memory, key, operation, line.sums};
    line.sums += sums;
  }
  requests.reserve(by_line.size());
  for (auto& [identity, line] : by_line) requests.push_back(std::move(line));
}

void Candidate::add(const std::optional<Remedy>& remedy) {
  if (!remedy) return;
  what_if = remedy->what_if;
  gain = remedy->gain;
  advice.append(" ").append(remedy->advice);
}

std::vector<RowAccess> row_accesses(const Evidence& evidence, const Candidate& found) {
  constexpr uint64_t kMaxRowBytes = uint64_t{1} << 30;
  const events::SourceLocation& location = evidence.totals.launch.locations[found.location];
  const auto line = report::find_line(evidence.kernel, location.file, location.line);
  std::vector<RowAccess> accesses;
  if (evidence.facts == nullptr || !line) return accesses;
  const uint64_t from_shape = evidence.facts->row_bytes(found.memory);
  for (const report::Access& access : evidence.kernel.lines[*line].accesses) {
    if (access.space != report::Space::global || access.buffer != found.memory) continue;
    const uint64_t row = from_shape != 0 ? from_shape : lane_stride_if_rows(access);
    if (row != 0 && row <= kMaxRowBytes) accesses.push_back({&access, row});
  }
  return accesses;
}

}  // namespace warpglass::analysis
