#pragma once

#include <map>
#include <string>

#include "core/launch/workload.h"

namespace warpglass::launch {

/// Maps each parameter's name to its value: a number, "buffer" or "null" for a pointer, or a digest of a
/// struct's fields. Launches with the same arguments have the same values, whatever their buffers' addresses.
std::map<std::string, std::string> argument_values(const BoundLaunch& launch);

}  // namespace warpglass::launch
