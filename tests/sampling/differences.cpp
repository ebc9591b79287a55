#include "tests/sampling/differences.h"

#include <algorithm>

namespace warpglass::testing {
namespace {

using namespace report::counter;

constexpr std::array kCounted{kLoadRequests,      kStoreRequests,      kAtomicRequests,   kReductionRequests,
                              kLocalLoadRequests, kLocalStoreRequests, kLoadSectors,      kStoreSectors,
                              kAtomicSectors,     kReductionSectors,   kLocalLoadSectors, kLocalStoreSectors,
                              kGlobalSectors,     kIdealGlobalSectors, kSharedLoads,      kSharedStores,
                              kSharedAtomics,     kMatrixLoads,        kMatrixStores,     kAsyncCopies,
                              kWavefronts,        kIdealWavefronts,    kActiveLanes,      kDivergentBranches};

// Differences below this share of a value are the rounding of floating-point sums.
constexpr double kRounding = 1e-12;

double value_in(const report::Counters& counters, std::string_view name) {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

report::Counters counts_of(const report::Kernel& kernel) {
  report::Counters counts{{"footprint", kernel.footprint_bytes.value_or(0)}};
  for (const char* name : kCounted) counts[name] = value_in(kernel.counters, name);
  for (const report::Buffer& buffer : kernel.buffers)
    counts["footprint of " + buffer.name] = buffer.footprint_bytes;
  return counts;
}

Miscount worst_miscount(const report::Counters& sampled, const report::Counters& exact) {
  Miscount worst;
  for (const report::Counters* side : {&exact, &sampled}) {
    for (const auto& [name, unused] : *side) {
      const double truth = value_in(exact, name);
      const double share = (value_in(sampled, name) - truth) / std::max(truth, 1.0);
      if (std::abs(share) > kRounding && 100 * std::abs(share) > std::abs(worst.percent))
        worst = {name, 100 * share};
    }
  }
  return worst;
}

double value_of(const Estimated& metric, const report::Kernel& kernel) {
  return metric.kind == Estimated::Kind::cycles ? static_cast<double>(kernel.model_cycles.value_or(0))
                                                : value_in(kernel.counters, metric.key);
}

/// One point or one percent, in the value's own unit.
double unit_of(const Estimated& metric, const report::Kernel& exact) {
  if (metric.kind == Estimated::Kind::hit_rate) return 1;
  const double traffic = value_in(exact.counters, kDramRead) + value_in(exact.counters, kDramWritten);
  const double negligible = metric.kind == Estimated::Kind::dram_bytes ? std::max(1e6, traffic / 100) : 1;
  return std::max(value_of(metric, exact) / 100, negligible / metric.target);
}

Difference difference_in(const Estimated& metric, const report::Kernel& sampled,
                         const report::Kernel& exact) {
  const double unit = unit_of(metric, exact);
  const double actual = (value_of(metric, sampled) - value_of(metric, exact)) / unit;
  return {std::abs(actual) > 100 * kRounding ? actual : 0,
          sampled.sampling ? value_in(sampled.sampling->errors, metric.key) / unit : 0,
          std::abs(actual) <= metric.target};
}

}  // namespace

Differences differences_of(const report::Kernel& sampled, const report::Kernel& exact) {
  Differences differences{sampled.sampled_fraction.value_or(1),
                          worst_miscount(counts_of(sampled), counts_of(exact))};
  std::ranges::transform(kEstimated, differences.estimated.begin(),
                         [&](const Estimated& metric) { return difference_in(metric, sampled, exact); });
  return differences;
}

}  // namespace warpglass::testing
