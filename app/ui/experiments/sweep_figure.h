#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/predict/sweep/axis.h"
#include "core/predict/sweep/results.h"
#include "views/figures/figure.h"

namespace warpglass::ui {

/// Which part of a sweep to plot.
struct SweepChoice {
  std::string counter;
  size_t axis = 0;  ///< The x axis. Each combination of the other axes is a series.
  /// An index into each point's kernels. If empty, counts are summed over the launches.
  std::optional<size_t> launch;
};

/// The readable label of a sweep's counter.
std::string sweep_counter_label(const std::string& name);

/// "block", or "define.TILE+block".
std::string axis_name(const sweep::Axis& axis);

/// Plots the points so far, on an x axis that spans the whole sweep. The figure keeps no reference to the
/// arguments.
views::Figure sweep_figure(const std::vector<sweep::Axis>& axes, const sweep::Results& results,
                           const SweepChoice& choice, const std::string& subject);

}  // namespace warpglass::ui
