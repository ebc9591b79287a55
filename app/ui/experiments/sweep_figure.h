#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/predict/sweep/axis.h"
#include "core/predict/sweep/results.h"
#include "views/figures/figure.h"

namespace warpglass::ui {

/// What to draw of a sweep.
struct SweepChoice {
  std::string counter;
  size_t axis = 0;  ///< Runs across. Each combination of the others is a series.
  /// In each point's kernels. Without one, counts are summed over launches.
  std::optional<size_t> launch;
};

/// A counter of a sweep's points in plain words.
std::string sweep_counter_label(const std::string& name);

/// "block", or "define.TILE+block".
std::string axis_name(const sweep::Axis& axis);

/// The points so far, on axes that have room for all. It refers to none of its arguments.
views::Figure sweep_figure(const std::vector<sweep::Axis>& axes, const sweep::Results& results,
                           const SweepChoice& choice, const std::string& subject);

}  // namespace warpglass::ui
