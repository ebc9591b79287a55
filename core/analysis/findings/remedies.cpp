#include "core/analysis/findings/remedies.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/report/derived.h"
#include "core/sim/events/relayout.h"

namespace warpglass::analysis {
namespace {

constexpr double kMinSaving = 0.1;  ///< Of the memory's sectors or wavefronts.
constexpr int64_t kLargestRecord = 256;
constexpr int64_t kShortestRow = 32;
constexpr size_t kMaxRowsTried = 3;

/// One instruction's requests to a memory, stood for by the one furthest from its ideal.
struct Specimen {
  const events::MemoryInstruction* instruction = nullptr;
  const RequestSums* sums = nullptr;
  bool is_shared = false;
  bool is_typical = true;  ///< Data does not decide its addresses.
  events::Shape shape;

  uint32_t cost_of(events::Shape& request) const {
    using events::Banking;
    if (is_shared) {
      events::measure_wavefronts(request, instruction->form == events::Form::matrix ? Banking::rows
                                          : instruction->operation > events::Operation::store
                                              ? Banking::serial
                                              : Banking::broadcast);
    } else {
      events::measure_sectors(request);
    }
    return request.actual;
  }

  /// The sectors or wavefronts of all its requests under another layout.
  double cost_under(const events::Relayout& layout) const {
    const auto before = static_cast<double>(sums->actual);
    double cost = 0;
    double ideal = 0;
    events::Shape part;
    part.mask = shape.mask;
    for (uint32_t from = 0; from < shape.width; from += part.width) {
      const events::Relayout::Moved moved = layout.move(shape, 0, from);
      part.offsets = moved.offsets;
      part.width = moved.width;
      if (part.width != shape.width && events::is_unread(instruction->unread_bytes, from, part.width))
        continue;
      cost += cost_of(part);
      ideal += part.ideal;
    }
    // Where data decides, a layout that suits this one request proves nothing.
    if (!is_typical && is_shared) return before;
    return std::max(before * cost / shape.actual, static_cast<double>(sums->ideal) * ideal / shape.ideal);
  }

  /// The distances from each lane to the next.
  std::vector<int64_t> steps() const {
    std::vector<int64_t> found;
    int64_t last = shape.offsets[std::countr_zero(shape.mask)];
    events::for_each_bit(shape.mask, [&](uint32_t lane) {
      if (shape.offsets[lane] != last) found.push_back(std::abs(shape.offsets[lane] - last));
      last = shape.offsets[lane];
    });
    return found;
  }
};

/// The costliest first.
std::vector<Specimen> specimens_of(const Totals& totals, events::Space space, const std::string& memory) {
  std::vector<Specimen> found;
  for (const auto& [key, sums] : totals.requests) {
    if (key.space != space || totals.memory_name(key, &sums) != memory) continue;
    const events::MemoryInstruction& instruction = totals.launch.memory_instructions[key.owner];
    Specimen one{&instruction, &sums, space == events::Space::shared,
                 !totals.launch.locations[instruction.location].data_dependent};
    one.shape.width = sums.worst.width;
    one.shape.offsets = sums.worst.offsets;
    for (uint32_t lane = 0; lane < events::kLanes; ++lane)
      one.shape.mask |= events::LaneMask{sums.worst.offsets[lane] >= 0} << lane;
    if (one.shape.mask != 0 && one.cost_of(one.shape) != 0) found.push_back(one);
  }
  std::ranges::stable_sort(found, std::greater{}, [](const Specimen& one) { return one.sums->actual; });
  return found;
}

double total_of(const std::vector<Specimen>& specimens, uint64_t RequestSums::* part) {
  double total = 0;
  for (const Specimen& one : specimens) total += static_cast<double>(one.sums->*part);
  return total;
}

/// Stops counting at `enough`.
double cost_under(const std::vector<Specimen>& specimens, const events::Relayout& layout, double enough) {
  double cost = 0;
  for (auto one = specimens.begin(); one != specimens.end() && cost < enough; ++one)
    cost += one->cost_under(layout);
  return cost;
}

uint32_t widest_element(const std::vector<Specimen>& specimens) {
  uint32_t widest = 1;
  for (const Specimen& one : specimens) widest = std::max<uint32_t>(widest, one.instruction->element_bytes);
  return widest;
}

/// The steps that conflict most are taken for the rows' length. An array with no rows can still be padded
/// after each pass over the banks.
std::vector<int64_t> likely_rows(const std::vector<Specimen>& specimens, uint32_t element) {
  std::map<int64_t, uint64_t> excess;
  for (const Specimen& one : specimens) {
    if (one.sums->actual == one.sums->ideal || !one.is_typical) continue;
    for (int64_t step : one.steps()) {
      if (step >= kShortestRow && step % element == 0) excess[step] += one.sums->actual - one.sums->ideal;
    }
  }
  std::vector<int64_t> rows;
  rows.reserve(excess.size() + 1);
  for (const auto& [row, wavefronts] : excess) rows.push_back(row);
  std::ranges::stable_sort(rows, std::greater{}, [&](int64_t row) { return excess.at(row); });
  rows.resize(std::min(rows.size(), kMaxRowsTried));
  if (std::ranges::count(rows, events::kLineBytes) == 0) rows.push_back(events::kLineBytes);
  return rows;
}

report::Gain gain_of(const report::Kernel& kernel, const char* counter, double saved) {
  const double before = report::value_of(kernel.counters, counter).value_or(0);
  return {counter, before, std::round(before - saved)};
}

}  // namespace

std::optional<Remedy> padding_for(const Totals& totals, const report::Kernel& kernel,
                                  const std::string& array) {
  const auto& arrays = totals.launch.shared_arrays;
  const auto declared = std::ranges::find(arrays, array, &events::SharedArray::name);
  if (declared == arrays.end()) return std::nullopt;
  const std::vector<Specimen> specimens = specimens_of(totals, events::Space::shared, array);
  const uint32_t unit = std::max(widest_element(specimens), 4U);
  const double before = total_of(specimens, &RequestSums::actual);
  const double ideal = total_of(specimens, &RequestSums::ideal);

  std::optional<Remedy> best;
  double fewest = (1 - kMinSaving) * before;
  for (const int64_t row : likely_rows(specimens, unit)) {
    for (uint32_t extra = unit; extra < events::kLineBytes && extra <= row && fewest > ideal; extra += unit) {
      const auto layout = events::Relayout::padded(declared->offset, INT32_MAX, declared->offset, row, extra);
      const double cost = cost_under(specimens, layout, fewest);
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

std::optional<Remedy> columns_for(const Totals& totals, const report::Kernel& kernel, uint32_t buffer) {
  const std::string& name = totals.launch.buffers[buffer].name;
  const std::vector<Specimen> specimens = specimens_of(totals, events::Space::global, name);
  int64_t record = 0;
  int64_t end = 0;
  for (const Specimen& one : specimens) {
    int64_t stride = 0;
    for (int64_t step : one.steps()) stride = std::gcd(stride, step);
    if (stride > one.instruction->element_bytes) record = std::gcd(record, stride);
    end = std::max(end, one.sums->end);
  }
  const uint32_t widest = widest_element(specimens);
  if (record <= widest || record > kLargestRecord || record % widest != 0) return std::nullopt;

  // Each field is as long as the narrowest element that starts it.
  std::vector<uint32_t> starting(record, widest);
  for (const Specimen& one : specimens) {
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

  const double before = total_of(specimens, &RequestSums::actual);
  const double after = cost_under(specimens, events::Relayout::columns(fields, end / record + 1), before);
  if (after > (1 - kMinSaving) * before) return std::nullopt;
  return Remedy{fmt::format("soa:{}:{}", name, record),
                gain_of(kernel, report::counter::kGlobalSectors, before - after),
                fmt::format("The accesses fit records of {} bytes.", record)};
}

}  // namespace warpglass::analysis
