#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "core/compile/flags.h"

namespace warpglass::compile {

/// The nvcc of this machine.
struct Toolkit {
  std::filesystem::path nvcc;
  uint32_t major_version = 0;
  std::vector<uint32_t> capabilities;  ///< The compute capabilities that it supports, oldest first.
};

/// Throws MissingToolError, which says that `task` needs nvcc, or Cancelled.
Toolkit toolkit_for(const std::string& task, const std::stop_token& stop);

/// What to compile for: the user's -arch, or the device's choice among a build's architectures, or the
/// device's own features. Any departure from those is added to `notes`.
ptx::Target target_for(const Toolkit& toolkit, const Flags& flags, uint32_t compute_capability,
                       std::vector<std::string>& notes);

}  // namespace warpglass::compile
