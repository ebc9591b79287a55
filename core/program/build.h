#pragma once

#include "core/compile/child_process.h"
#include "core/program/program.h"

namespace warpglass::program {

struct Built {
  compile::ChildProcess::Setup command;
  bool was_given = false;  ///< The user built it, and the runtime is preloaded.
  std::vector<std::string> notes;
  uint32_t oldest_architecture = 0;  ///< That nvcc knows, and so took for a device that is older still.
};

/// Compiles and links the request's files against the stand-in runtime, in a folder that has to last until
/// the program ends. Throws InputError, MissingToolError or Cancelled.
Built build(const Request& request, uint32_t compute_capability, const std::filesystem::path& folder,
            const std::stop_token& stop);

/// The version of CUDA whose runtime ours stands in for; 0 if Warpglass was built without one.
unsigned runtime_major();

}  // namespace warpglass::program
