#pragma once

#include <atomic>

namespace warpglass {

/// Written by the worker and polled by the display.
struct Progress {
  enum class Stage { compiling, running, reporting };

  std::atomic<Stage> stage = Stage::compiling;
  std::atomic<double> fraction = 0;  ///< The fraction of all launches' blocks that have run.
};

}  // namespace warpglass
