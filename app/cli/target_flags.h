#pragma once

#include <string>

#include "app/cli/options.h"
#include "core/measure/client/measure.h"

namespace warpglass::cli {

/// The flags that say which GPU to use, as typed; empty where they were not given.
struct TargetFlags {
  std::string via;
  std::string program;
  std::string gpu;

  void declare(Options& options) {
    options.one("--via", "PREFIX", via, "Use the GPU behind a command such as \"ssh HOST\" or \"srun -G 1\"");
    options.one("--remote-program", "PATH", program,
                "Path of `warpglass` on that machine; found on PATH by default");
    options.one("--gpu", "N", gpu, "CUDA device number; 0 by default");
  }

  /// Throws InputError.
  measure::Target target() const {
    constexpr uint64_t kLastGpu = 1023;
    return {via, program, gpu.empty() ? 0 : static_cast<uint32_t>(parse_bounded(gpu, 0, kLastGpu, "--gpu"))};
  }
};

}  // namespace warpglass::cli
