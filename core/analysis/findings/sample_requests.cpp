#include "core/analysis/findings/sample_requests.h"

#include <algorithm>
#include <cmath>

#include "core/report/derived.h"

namespace warpglass::analysis {

uint32_t SampleRequest::cost_of(events::Shape& request) const {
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

double SampleRequest::cost_under(const events::Relayout& layout) const {
  const auto before = static_cast<double>(sums->actual);
  double cost = 0;
  double ideal = 0;
  events::Shape part;
  part.mask = shape.mask;
  for (uint32_t from = 0; from < shape.width; from += part.width) {
    const events::Relayout::Moved moved = layout.move(shape, 0, from);
    part.offsets = moved.offsets;
    part.width = moved.width;
    if (part.width != shape.width && events::is_unread(instruction->unread_bytes, from, part.width)) continue;
    cost += cost_of(part);
    ideal += part.ideal;
  }
  // Where data decides, a layout that suits this one request proves nothing.
  if (!is_typical && is_shared) return before;
  return std::max(before * cost / shape.actual, static_cast<double>(sums->ideal) * ideal / shape.ideal);
}

std::vector<int64_t> SampleRequest::strides() const {
  std::vector<int64_t> found;
  int64_t last = shape.offsets[std::countr_zero(shape.mask)];
  events::for_each_bit(shape.mask, [&](uint32_t lane) {
    if (shape.offsets[lane] != last) found.push_back(std::abs(shape.offsets[lane] - last));
    last = shape.offsets[lane];
  });
  return found;
}

std::vector<SampleRequest> sample_requests(const Totals& totals, events::Space space,
                                           const std::string& memory) {
  std::vector<SampleRequest> found;
  for (const auto& [key, sums] : totals.requests) {
    if (key.space != space || totals.memory_name(key, &sums) != memory) continue;
    const events::MemoryInstruction& instruction = totals.launch.memory_instructions[key.owner];
    SampleRequest one{&instruction, &sums, space == events::Space::shared,
                      !totals.launch.locations[instruction.location].data_dependent};
    one.shape.width = sums.worst.width;
    one.shape.offsets = sums.worst.offsets;
    for (uint32_t lane = 0; lane < kWarpSize; ++lane)
      one.shape.mask |= events::LaneMask{sums.worst.offsets[lane] >= 0} << lane;
    if (one.shape.mask != 0 && one.cost_of(one.shape) != 0) found.push_back(one);
  }
  std::ranges::stable_sort(found, std::greater{}, [](const SampleRequest& one) { return one.sums->actual; });
  return found;
}

double total_of(const std::vector<SampleRequest>& samples, uint64_t RequestSums::* part) {
  double total = 0;
  for (const SampleRequest& one : samples) total += static_cast<double>(one.sums->*part);
  return total;
}

double cost_under(const std::vector<SampleRequest>& samples, const events::Relayout& layout, double enough) {
  double cost = 0;
  for (auto one = samples.begin(); one != samples.end() && cost < enough; ++one)
    cost += one->cost_under(layout);
  return cost;
}

uint32_t widest_element(const std::vector<SampleRequest>& samples) {
  uint32_t widest = 1;
  for (const SampleRequest& one : samples)
    widest = std::max<uint32_t>(widest, one.instruction->element_bytes);
  return widest;
}

report::Gain gain_of(const report::Kernel& kernel, const char* counter, double saved) {
  const double before = report::value_of(kernel.counters, counter).value_or(0);
  return {counter, before, std::round(before - saved)};
}

}  // namespace warpglass::analysis
