#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::report {

struct Frame {
  std::string file;
  uint32_t line = 0;
  std::optional<std::string> function;  ///< The short name of the function that the line is in.

  bool operator==(const Frame&) const = default;
};

/// The innermost frame first, without those of the CUDA Toolkit.
using CallStack = std::vector<Frame>;

}  // namespace warpglass::report
