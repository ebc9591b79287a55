#pragma once

#include "core/sim/gpu.h"

namespace warpglass::sampling {

/// The launch that is being sampled. All of it must outlive what is made from it.
struct Subject {
  sim::Gpu& gpu;
  const sim::Program& program;
  const launch::BoundLaunch& launch;
  const events::LaunchInfo& described;
  sim::RunOptions options;
  unsigned threads = 1;
};

}  // namespace warpglass::sampling
