#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "core/report/report.h"

namespace warpglass::report {

/// A launch's heatmaps take a megabyte however little it does, so only so many launches keep their details:
/// the tables by set, the pairs of blocks and warps, and the lock spans. Those that did not complete are the
/// last to lose them, then each kernel's first and costliest, then the earliest. Of a kernel's other
/// launches that hardly touch memory, only the first few keep them.
class DetailBudget {
 public:
  static constexpr size_t kMaxBytes = size_t{192} << 20;
  static constexpr size_t kMaxTinyLaunches = 32;  ///< For each kernel.

  explicit DetailBudget(size_t max_bytes = kMaxBytes) : max_bytes_(max_bytes) {}

  /// Whether the next launch would keep details, which are slow to make. It needs its status and counters.
  bool has_room_for(const Kernel& launch) const;

  /// To be called for each of the launches once it is whole. Any of them may lose its details.
  void add(Kernel& launch, std::vector<Kernel>& launches);

 private:
  /// A kernel's launches so far.
  struct Seen {
    double max_bytes = 0;
    double max_duration = 0;
    size_t tiny_launches = 0;
  };

  std::map<std::string, Seen> kernels_;
  bool is_full_ = false;
  size_t max_bytes_;
  size_t bytes_ = 0;
};

}  // namespace warpglass::report
