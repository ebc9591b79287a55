#pragma once

#include <map>
#include <string>

#include "core/launch/workload.h"

namespace warpglass::launch {

/// By each parameter's name: its number, "buffer" or "null" for a pointer, or a digest of a struct's fields.
/// Launches that are given the same have the same values, wherever their buffers lie.
std::map<std::string, std::string> argument_values(const BoundLaunch& launch);

}  // namespace warpglass::launch
