#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>

#include "core/base/progress.h"
#include "core/predict/sweep/axis.h"
#include "core/predict/sweep/keys.h"
#include "core/predict/sweep/results.h"

namespace warpglass::sweep {

/// A prediction for every combination of the axes' steps.
struct Sweep {
  Setup base;  ///< Its options' `threads` are shared among the points.
  std::vector<Axis> axes;
  Shard shard;
  /// If given, finished points are added to this file, and those already there are not predicted again. The
  /// caller removes it once the results are safe.
  std::filesystem::path journal;
};

/// Is told of each point as it ends, in no order, on a worker's thread but never on two at once.
using OnPoint = std::function<void(const Point& point, bool is_resumed)>;

/// A point that cannot be predicted gets its reason, and the others go on. Throws InputError for a fault of
/// the sweep itself, MissingToolError or Cancelled.
Results run_sweep(const Sweep& sweep, Progress& progress, const std::stop_token& stop = {},
                  const OnPoint& on_point = {});

}  // namespace warpglass::sweep
