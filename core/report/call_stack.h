#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::report {

struct Frame {
  std::string file;
  uint32_t line = 0;
  std::optional<std::string> function;    ///< The short name of the function that the line is in.
  std::optional<bool> has_other_callers;  ///< True if other stacks of the kernel pass through this line.

  bool operator==(const Frame&) const = default;
};

/// The innermost frame first, without those of the CUDA Toolkit.
using CallStack = std::vector<Frame>;

/// What one line costs inside a call.
struct CalledLine : Frame {
  uint64_t cost_bytes = 0;
  uint64_t excess_bytes = 0;
  uint64_t warp_cycles = 0;
};

}  // namespace warpglass::report
