#pragma once

#include <string>
#include <vector>

#include "app/cli/options.h"
#include "core/predict/predict_options.h"

namespace warpglass::cli {

/// The flags that say how to predict, as typed; empty where they were not given.
struct ModelFlags {
  bool exact = false;
  std::string sample;
  std::vector<std::string> what_ifs;
  bool full = false;
  std::string threads;
  std::string seed;
  std::string seeds;
  std::string spans;
  std::string max_steps;
};

void declare_model_flags(Options& options, ModelFlags& flags);

/// Throws InputError.
PredictOptions options_from(const ModelFlags& flags);

}  // namespace warpglass::cli
