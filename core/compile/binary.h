#pragma once

#include <string_view>

#include "core/compile/source.h"

namespace warpglass::compile {

/// Whether a file that starts with these bytes is an executable, a library, an object or a fatbin.
bool is_binary(std::string_view start);

/// Whether the first module suits a device better than the second: the newest that it can run comes
/// first, and of those that it cannot, the oldest.
bool suits_better(const ModuleCode& one, const ModuleCode& other, uint32_t compute_capability);

/// The PTX in a binary, through cuobjdump: each module once, for the architecture nearest the device's, and
/// all of them joined. Given `kernels`, only the modules that hold them, and those
/// built with -rdc, which are linked. `options` override each module's own.
Source open_binary(const std::filesystem::path& file, const PtxasOptions& options,
                   uint32_t compute_capability, const std::vector<std::string>& kernels,
                   const std::stop_token& stop);

}  // namespace warpglass::compile
