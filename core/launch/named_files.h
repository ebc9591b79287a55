#pragma once

#include <filesystem>
#include <vector>

#include "core/launch/launch_file.h"

namespace warpglass::launch {

/// The .npy and raw files of its buffers, variables and arguments.
std::vector<std::filesystem::path> data_files_of(const LaunchFile& file);

/// Tells the OutputGuard of the source and the data files, which read_file may never see.
void note_inputs_of(const LaunchFile& file);

}  // namespace warpglass::launch
