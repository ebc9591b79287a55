#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/analysis/findings/sample_requests.h"
#include "core/analysis/traffic.h"

namespace warpglass::analysis {
namespace {

constexpr double kConflicted = 1.25;  ///< Times the ideal.
constexpr int64_t kShortestRow = 32;
constexpr size_t kMaxRowsTried = 3;

/// The strides that conflict most are taken to be the row length. An array with no rows can still be padded
/// after each pass over the banks.
std::vector<int64_t> likely_rows(const std::vector<SampleRequest>& samples, uint32_t element) {
  std::map<int64_t, uint64_t> excess;
  for (const SampleRequest& one : samples) {
    if (one.sums->actual == one.sums->ideal || !one.is_typical) continue;
    for (int64_t step : one.strides()) {
      if (step >= kShortestRow && step % element == 0) excess[step] += one.sums->actual - one.sums->ideal;
    }
  }
  std::vector<int64_t> rows;
  rows.reserve(excess.size() + 1);
  for (const auto& [row, wavefronts] : excess) rows.push_back(row);
  std::ranges::stable_sort(rows, std::greater{}, [&](int64_t row) { return excess.at(row); });
  rows.resize(std::min(rows.size(), kMaxRowsTried));
  if (std::ranges::count(rows, kLineBytes) == 0) rows.push_back(kLineBytes);
  return rows;
}

/// The smallest padding of a shared array's rows that leaves the fewest wavefronts; nothing if none helps.
std::optional<Remedy> padding_for(const Totals& totals, const report::Kernel& kernel,
                                  const std::string& array) {
  const auto& arrays = totals.launch.shared_arrays;
  const auto declared = std::ranges::find(arrays, array, &events::SharedArray::name);
  if (declared == arrays.end()) return std::nullopt;
  const std::vector<SampleRequest> samples = sample_requests(totals, events::Space::shared, array);
  const uint32_t unit = std::max(widest_element(samples), 4U);
  const double before = total_of(samples, &RequestSums::actual);
  const double ideal = total_of(samples, &RequestSums::ideal);

  std::optional<Remedy> best;
  double fewest = (1 - kMinSaving) * before;
  for (const int64_t row : likely_rows(samples, unit)) {
    for (uint32_t extra = unit; extra < kLineBytes && extra <= row && fewest > ideal; extra += unit) {
      const auto layout = events::Relayout::padded(declared->offset, INT32_MAX, declared->offset, row, extra);
      const double cost = cost_under(samples, layout, fewest);
      if (cost >= fewest) continue;
      fewest = cost;
      best = {
          fmt::format("pad:{}:{}:{}", array, row, extra),
          gain_of(kernel, report::counter::kWavefronts, before - cost),
          fmt::format("The smallest padding that {} is {} bytes after every {}.",
                      cost <= ideal ? "removes the conflicts" : "leaves the fewest conflicts", extra, row)};
    }
  }
  return best;
}

}  // namespace

Candidates find_bank_conflict(const Evidence& evidence) {
  Candidates found;
  std::map<std::string, std::optional<Remedy>> remedies;  // by array
  for (const LineRequests& line : evidence.requests) {
    if (line.key.space != events::Space::shared ||
        (line.operation == events::Operation::atomic && lanes_share_addresses(line)))
      continue;
    const uint64_t waste = bytes_of(events::Space::shared, line.sums.actual - line.sums.ideal);
    const RequestSums& call = line.worst_call(Blame::scatter);
    if (std::max(ratio(line.sums.actual, line.sums.ideal), ratio(call.actual, call.ideal)) < kConflicted ||
        !evidence.may_matter(waste, kMinShare))
      continue;
    found.push_back(
        {line.location, line.memory, waste, fmt::format("{}: {}.", line.cost_text(call), stride_text(call)),
         "Pad the array's rows, or swizzle the column index, so that a warp's lanes reach different banks."});
    found.back().reliefs = {{.line = evidence.line_at(line.location),
                             .l1_ns = evidence.l1_ns(line.sums) - evidence.ideal_l1_ns(line)}};
    const auto [remedy, is_new] = remedies.try_emplace(line.memory);
    if (is_new) remedy->second = padding_for(evidence.totals, evidence.kernel, line.memory);
    found.back().add(remedy->second);
  }
  return found;
}

}  // namespace warpglass::analysis
