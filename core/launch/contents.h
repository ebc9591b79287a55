#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/launch/launch_file.h"
#include "core/launch/workload.h"

// Replaces the contents of one buffer of a launch file, wherever the file defines it.
namespace warpglass::launch {

/// Gives one of `file.buffers`, or else the module's variable of that name, the contents of an argument such
/// as "i32:64:iota" or "x.npy". Throws InputError.
void set_named_contents(LaunchFile& file, const std::string& name, const std::string& text);

/// The same for any buffer of the file's workload. Returns the launch whose argument made the buffer and has
/// been replaced; nothing if the buffer has a name of its own.
std::optional<size_t> set_contents(LaunchFile& file, const Workload& workload, uint32_t buffer,
                                   const std::string& text);

}  // namespace warpglass::launch
