#pragma once

#include <string>
#include <vector>

#include "core/launch/launch_file.h"

// Large launches, on which sampled predictions are scored against exact ones.
namespace warpglass::testing {

struct Case {
  std::string name;
  launch::LaunchFile file;

  /// Nothing in the sampler is tuned on such a case.
  bool is_held_out() const { return name.ends_with("_held_out"); }
};

/// The files of the folder `launches`, by name.
std::vector<Case> written_cases();

/// Launches of generated.cu with random arguments, which are the same on every machine.
std::vector<Case> generated_cases();

}  // namespace warpglass::testing
