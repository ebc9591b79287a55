#pragma once

#include <string>
#include <vector>

#include "core/report/report.h"

// Pairs the launches of two reports, and finds how a pair differs.
namespace warpglass::report {

/// Marks where a profiler left out the rest of a kernel's name.
inline constexpr std::string_view kNameCut = "..";

/// Indices in each report's kernels.
struct LaunchPair {
  size_t left = 0;
  size_t right = 0;

  auto operator<=>(const LaunchPair&) const = default;
};

/// By name and then by order, ascending. Two reports of one kernel each always pair.
std::vector<LaunchPair> pair_launches(const Report& left, const Report& right);

struct Mismatch {
  std::string key;  ///< "name", "grid", "block", "arguments", "device" or "clocks".
  std::string message;
};

/// Whether their compute capabilities, SM counts or model numbers differ, where both are known.
bool are_different_gpus(const Device& a, const Device& b);

/// A property that either report lacks is not compared.
std::vector<Mismatch> mismatches_of(const Report& left, const Report& right, LaunchPair pair);

}  // namespace warpglass::report
