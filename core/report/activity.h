#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpglass::report {

/// A block's linear index, its SM, and the cycles at which it started and ended.
using BlockSpan = std::array<uint64_t, 4>;

/// What the device did over a launch's time, in columns of equal width.
struct Activity {
  uint64_t column_width = 1;                  ///< In cycles.
  std::vector<std::vector<double>> resident;  ///< [SM][column]: the mean number of blocks.
  std::vector<BlockSpan> blocks;              ///< By start; empty if they are too many, or not known.
  std::map<std::string, std::vector<double>> counters;  ///< By Nsight Compute's name, for each column.
  std::map<std::string, std::vector<double>> stalls;    ///< Warp cycles by reason, for each column.
};

}  // namespace warpglass::report
