#pragma once

#include <string_view>

#include "core/compile/source.h"

namespace warpglass::compile {

/// Whether a file that starts so is an executable, a library, an object or a fatbin.
bool is_binary(std::string_view start);

/// Least for the newest target that the device runs; targets that it cannot run come last.
int64_t distance_from(const std::string& text, int64_t capability);

/// The PTX in a binary, through cuobjdump: each module once, for the architecture nearest the device's, and
/// all of them joined. Given `kernels`, only the modules that hold them.
Source open_binary(const std::filesystem::path& file, uint32_t compute_capability,
                   const std::vector<std::string>& kernels, const std::stop_token& stop);

}  // namespace warpglass::compile
