#pragma once

#include <string>
#include <vector>

#include "core/analysis/totals.h"
#include "core/sim/events/relayout.h"

// A rule tries a new layout on one request of each instruction, which costs nothing while the kernel runs.
namespace warpglass::analysis {

inline constexpr double kMinSaving =
    0.1;  ///< Of the memory's sectors or wavefronts, for a layout to be proposed.

/// One instruction's requests to a memory, represented by the one furthest from its ideal.
struct SampleRequest {
  const events::MemoryInstruction* instruction = nullptr;
  const RequestSums* sums = nullptr;
  bool is_shared = false;
  bool is_typical = true;  ///< Data does not decide its addresses.
  events::Shape shape;

  uint32_t cost_of(events::Shape& request) const;
  /// The sectors or wavefronts of all its requests under another layout.
  double cost_under(const events::Relayout& layout) const;
  /// The distances from each lane to the next.
  std::vector<int64_t> strides() const;
};

/// The costliest first.
std::vector<SampleRequest> sample_requests(const Totals& totals, events::Space space,
                                           const std::string& memory);

double total_of(const std::vector<SampleRequest>& samples, uint64_t RequestSums::* part);

/// Stops counting at `enough`.
double cost_under(const std::vector<SampleRequest>& samples, const events::Relayout& layout, double enough);

uint32_t widest_element(const std::vector<SampleRequest>& samples);

report::Gain gain_of(const report::Kernel& kernel, const char* counter, double saved);

}  // namespace warpglass::analysis
