#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::report {

/// Parts of one buffer, for the Arrays view to light up.
struct MarkedSectors {
  std::string buffer;
  std::vector<uint64_t> sectors;  ///< Ascending, and counted from the buffer's start.
};

/// What lies behind some cache sets, or a bar of the reuse histogram.
struct Culprits {
  /// A sampled launch is replayed only up to this cycle.
  std::optional<uint64_t> ends_at;
  std::string marks_label;  ///< For a legend: "In L1 set 8".
  std::vector<MarkedSectors> marks;
};

}  // namespace warpglass::report
