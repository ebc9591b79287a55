#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/compile/source.h"

namespace warpglass::compile {

/// The PTX of fatbins that are stored consecutively, as a program registers them: from each, the module that
/// suits the device best. Throws InputError if the device could run none, or MissingToolError if the system
/// lacks the library that decompresses them.
std::vector<ModuleCode> ptx_in_fatbins(std::string_view fatbins, uint32_t compute_capability,
                                       std::vector<std::string>& notes);

}  // namespace warpglass::compile
