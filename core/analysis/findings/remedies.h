#pragma once

#include <optional>
#include <string>

#include "core/analysis/totals.h"

// What-ifs for findings. Each is tried on one request of every instruction that reaches the memory, which
// costs nothing while the kernel runs.
namespace warpglass::analysis {

struct Remedy {
  std::string what_if;
  report::Gain gain;
  std::string advice;  ///< A sentence to add to the finding's.
};

/// The smallest padding of a shared array's rows that leaves the fewest wavefronts; nothing if none helps.
std::optional<Remedy> padding_for(const Totals& totals, const report::Kernel& kernel,
                                  const std::string& array);

/// One array for each field, if the buffer is read as small records and that would help.
std::optional<Remedy> columns_for(const Totals& totals, const report::Kernel& kernel, uint32_t buffer);

}  // namespace warpglass::analysis
