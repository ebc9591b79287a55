#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/analysis/findings/rules.h"
#include "core/analysis/findings/sample_requests.h"

namespace warpglass::analysis {
namespace {

constexpr double kUncoalesced = 1.5;  ///< Times the ideal.
constexpr int64_t kLargestRecord = 256;

/// One array per field, if the buffer is read as small records and that would help.
std::optional<Remedy> columns_for(const Totals& totals, const report::Kernel& kernel, uint32_t buffer) {
  const std::string& name = totals.launch.buffers[buffer].name;
  const std::vector<SampleRequest> samples = sample_requests(totals, events::Space::global, name);
  int64_t record = 0;
  int64_t end = 0;
  for (const SampleRequest& one : samples) {
    int64_t stride = 0;
    for (int64_t step : one.strides()) stride = std::gcd(stride, step);
    if (stride > one.instruction->element_bytes) record = std::gcd(record, stride);
    end = std::max(end, one.sums->end);
  }
  const uint32_t widest = widest_element(samples);
  if (record <= widest || record > kLargestRecord || record % widest != 0) return std::nullopt;

  // Each field is as long as the narrowest element that starts it.
  std::vector<uint32_t> starting(record, widest);
  for (const SampleRequest& one : samples) {
    const uint32_t element = one.instruction->element_bytes;
    events::for_each_bit(one.shape.mask, [&](uint32_t lane) {
      for (uint32_t from = 0; from < one.shape.width; from += element) {
        uint32_t& bytes = starting[(one.shape.offsets[lane] + from) % record / widest * widest];
        bytes = std::min(bytes, element);
      }
    });
  }
  std::vector<uint32_t> fields;
  for (int64_t at = 0; at < record; at += widest)
    fields.insert(fields.end(), widest / starting[at], starting[at]);

  const double before = total_of(samples, &RequestSums::actual);
  const double after = cost_under(samples, events::Relayout::columns(fields, end / record + 1), before);
  if (after > (1 - kMinSaving) * before) return std::nullopt;
  return Remedy{fmt::format("soa:{}:{}", name, record),
                gain_of(kernel, report::counter::kGlobalSectors, before - after),
                fmt::format("The accesses fit records of {} bytes.", record)};
}

}  // namespace

Candidates find_uncoalesced(const Evidence& evidence) {
  Candidates found;
  std::map<uint32_t, std::optional<Remedy>> remedies;  // by buffer
  for (const LineRequests& line : evidence.requests) {
    const RequestSums& sums = line.sums;
    const uint64_t scattered = sums.actual - sums.ideal - sums.excess_by_alignment;
    const uint64_t waste = scattered * kSectorBytes;
    const RequestSums& call = line.worst_call(Blame::scatter);
    const double excess =
        std::max(ratio(scattered, sums.ideal), ratio(line.waste_of(call, Blame::scatter), call.ideal));
    if (line.key.space != events::Space::global || 1 + excess < kUncoalesced ||
        !evidence.may_matter(waste, kMinShare))
      continue;
    const bool is_indirect = evidence.totals.launch.locations[line.location].data_dependent;
    found.push_back(
        {line.location, line.memory, waste,
         fmt::format("{}: {}, and {:.0f}% of the bytes moved are used.", line.cost_text(call),
                     stride_text(call), 100 * ratio(call.used_bytes, call.actual * kSectorBytes)),
         is_indirect ? "Sort or group the indices so that neighbouring lanes reach neighbouring elements, "
                       "or give each row or list to a whole warp."
                     : "Let threadIdx.x run along the contiguous dimension, keep one array per field, "
                       "or pass the data through a shared-memory tile."});
    found.back().reliefs = {evidence.without_excess(line, scattered)};
    const auto [remedy, is_new] = remedies.try_emplace(line.key.buffer);
    if (is_new) remedy->second = columns_for(evidence.totals, evidence.kernel, line.key.buffer);
    found.back().add(remedy->second);
  }
  return found;
}

}  // namespace warpglass::analysis
