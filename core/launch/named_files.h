#pragma once

#include <filesystem>
#include <vector>

#include "core/launch/launch_file.h"

namespace warpglass::launch {

/// The .npy and raw files of its buffers, variables and arguments.
std::vector<std::filesystem::path> data_files_of(const LaunchFile& file);

/// Registers the source and data files with the OutputGuard, since they may not go through read_file.
void note_inputs_of(const LaunchFile& file);

}  // namespace warpglass::launch
