#pragma once

#include "core/program/channel.h"
#include "core/program/program.h"

namespace warpglass::program {

struct Built {
  protocol::Command command;
  bool was_given = false;  ///< The user built it, and the runtime is preloaded.
  std::vector<std::string> notes;
  std::optional<uint32_t> most_registers;  ///< -maxrregcount
};

/// Compiles and links the request's files against the stand-in runtime, in a folder that has to last until
/// the program ends. Throws InputError, MissingToolError or Cancelled.
Built build(const Request& request, uint32_t compute_capability, const std::filesystem::path& folder,
            const std::stop_token& stop);

/// The version of CUDA whose runtime ours stands in for; 0 if Warpglass was built without one.
unsigned runtime_major();

}  // namespace warpglass::program
