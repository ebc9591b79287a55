#pragma once

#include <atomic>

namespace warpglass {

/// Written by the work and polled by whoever shows it.
struct Progress {
  enum class Stage { compiling, running, reporting };

  std::atomic<Stage> stage = Stage::compiling;
  std::atomic<double> fraction = 0;  ///< Of all launches' blocks, while running.
};

}  // namespace warpglass
