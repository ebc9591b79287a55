#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/report/compare/basis.h"
#include "views/selection/selection.h"

// What the roofline figure is drawn from.
namespace warpglass::views {

inline constexpr std::array<const char*, 3> kRooflineLevels = {"DRAM", "L2", "L1"};

/// A peak, in bytes or floating-point operations per nanosecond.
struct Ceiling {
  const char* name = "";
  double per_ns = 0;
};

/// One report's launch.
struct RooflineRun {
  std::string name;  ///< "Predicted"
  report::Reading duration;
  report::Counters counters;
  double flops = 0;  ///< 0 if it has none, or they are not known.
  std::string headline;
  std::string caption;

  double flops_per_ns() const { return flops / duration.value; }

  /// Operations per byte at that one of kRooflineLevels; nothing without both.
  std::optional<double> intensity(size_t level) const;
};

struct RooflineData {
  std::vector<RooflineRun> runs;  ///< The subject's, and then its partner's. Empty if it has no duration.
  std::vector<Ceiling> slopes;    ///< For each of kRooflineLevels, or empty if no run has a point.
  std::vector<Ceiling> roofs;     ///< For the kinds of arithmetic that matter to the runs.
  std::string caveat;             ///< What is borrowed or missing.
};

RooflineData roofline_data(const Subject& subject);

}  // namespace warpglass::views
