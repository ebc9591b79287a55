#pragma once

#include <array>
#include <cmath>
#include <string>

#include "core/report/report.h"

// How far a sampled kernel is from the exact one.
namespace warpglass::testing {

/// A value that depends on the caches or the schedule.
struct Estimated {
  const char* title;
  const char* key;  ///< In `sampling.errors`, and for a counter in `counters`.
  enum class Kind { hit_rate, dram_bytes, cycles } kind;
  double target;  ///< In points for a hit rate, and otherwise in percent.
};

inline constexpr std::array kEstimated{
    Estimated{"L1, points", report::counter::kL1HitRate, Estimated::Kind::hit_rate, 2},
    Estimated{"L2, points", report::counter::kL2HitRate, Estimated::Kind::hit_rate, 2},
    Estimated{"DRAM reads, %", report::counter::kDramRead, Estimated::Kind::dram_bytes, 10},
    Estimated{"DRAM writes, %", report::counter::kDramWritten, Estimated::Kind::dram_bytes, 10},
    Estimated{"Cycles, %", "model_cycles", Estimated::Kind::cycles, 5}};

/// In the unit of the target. DRAM bytes are a percentage of at least 10 MB, and of at least a tenth of the
/// reads and writes together, so a difference under 1 MB or 1% of that traffic meets its target.
struct Difference {
  double actual = 0;  ///< Sampled minus exact.
  double stated = 0;  ///< The report's own estimate of its error.
  bool meets_target = true;

  bool is_covered() const { return std::abs(actual) <= 2 * stated; }
};

/// The value that is furthest off, of those that addresses and branches alone decide.
struct Miscount {
  std::string name;  ///< Empty if all are equal.
  double percent = 0;
};

struct Differences {
  double sampled_fraction = 1;
  Miscount miscount;
  std::array<Difference, kEstimated.size()> estimated;
};

Differences differences_of(const report::Kernel& sampled, const report::Kernel& exact);

}  // namespace warpglass::testing
