#pragma once

#include <cstddef>
#include <vector>

#include "core/report/report.h"

namespace warpglass::report {

/// A launch's heatmaps take a megabyte however little it does, so only so many launches keep their details:
/// the tables by set, the pairs of blocks and warps, and the lock spans. Those that did not complete are the
/// last to lose them, then each kernel's first and costliest, then the earliest.
class DetailBudget {
 public:
  static constexpr size_t kMaxBytes = size_t{192} << 20;

  explicit DetailBudget(size_t max_bytes = kMaxBytes) : max_bytes_(max_bytes) {}

  /// To be called for each of the launches once it is whole. Any of them may lose its details.
  void add(const Kernel& launch, std::vector<Kernel>& launches);

 private:
  size_t max_bytes_;
  size_t bytes_ = 0;
};

}  // namespace warpglass::report
