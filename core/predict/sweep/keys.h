#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/launch/launch_file.h"
#include "core/predict/predict_options.h"
#include "core/predict/sweep/axis.h"

namespace warpglass::sweep {

/// What one point predicts.
struct Setup {
  launch::LaunchFile file;
  PredictOptions options;
};

/// Gives a key a value. Throws InputError for a value of the wrong form.
using Setter = std::function<void(Setup&, const std::string& value)>;

/// One for each key, as docs/reference/sweeps.md lists them. Throws InputError for an unknown key or a
/// malformed value; and MissingToolError or Cancelled, since the source is opened to find parameters by name.
std::vector<Setter> setters_for(const Setup& base, const std::vector<Axis>& axes,
                                const std::stop_token& stop);

}  // namespace warpglass::sweep
